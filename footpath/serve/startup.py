"""What `serve` and `demo` do: listen, start the children, tell the user, and wait for a signal."""

import contextlib
import ipaddress
import os
import shlex
import signal
import socket
import sys
import time

from msgspec.structs import astuple

from footpath.child_config import ChildConfig
from footpath.config import split_address
from footpath.dashboard.web.access import Access, DashboardConfig
from footpath.serve.logs import start_logging
from footpath.serve.store import served_store
from footpath.serve.supervisor import Child, stop_all
from footpath.storage import data_folder
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site, web_address

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(sites: tuple[Site, ...], settings: Settings, *, forward: bool = False, first_site: str = "") -> None:
    start_logging("supervisor", settings.log_format)
    with contextlib.ExitStack() as stack:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # until there are children to stop in good order
        listener = stack.enter_context(_bind(settings.listen, "--listen")) if "proxy" in settings.roles else None
        guide = _prepare_proxy(listener, sites, settings, forward) if listener else []
        admin = stack.enter_context(_bind_admin(settings.admin)) if "dashboard" in settings.roles else None
        redis_url = stack.enter_context(served_store(sites, settings))

        signals = _caught_signals()
        config = ChildConfig(sites, settings, redis_url, forward)
        children: list[Child] = []
        stack.callback(stop_all, children)
        if listener:
            stack.callback(listener.close)  # first, or visitors would queue at a port that nobody will answer
            children.extend(Child("proxy", config, listener) for _ in range(settings.workers))
        waited_for = list(children)
        if "learner" in settings.roles:
            children.append(Child("learner", config))
        if admin:
            # Not waited for: until it is up, its port holds a browser's request.
            access = Access.open(settings, data_folder(settings))
            proxy_address = _address(listener) if listener else ""
            own = DashboardConfig(*astuple(config), access=access, proxy_address=proxy_address, first_site=first_site)
            children.append(Child("dashboard", own, admin))
            # JSON logs are collected and kept, so they get no key.
            key = f"#key={access.invitation}" if settings.log_format == "text" else ""
            guide.append(f"Dashboard  {_address(admin)}/{key}")
        for child in waited_for:
            child.wait_until_ready()
        periods = {settings.of_site(site.name).retention_months for site in sites} or {settings.retention_months}
        retention = " or ".join(f"{months:g}" for months in sorted(periods))
        guide.append(f"Data       {settings.data}  (views are kept for {retention} months)")
        with contextlib.suppress(OSError):  # the output may go to a disk that is full
            print(*guide, "Ctrl-C stops Footpath.", sep="\n", flush=True)
        while not signals:
            for child in children:
                child.revive()
            time.sleep(0.2)


def _prepare_proxy(listener: socket.socket, sites: tuple[Site, ...], settings: Settings, forward: bool) -> list[str]:
    """Check the proxy's address, and return the lines that tell the user how to browse through it."""
    if not forward:
        for site in sites:
            _refuse_loop(site, listener)
        if settings.sites:
            served = (f"Site       {site.origins[0]}{site.home}  (from {site.origin})" for site in sites)
            return [f"Proxy      {_address(listener)}  (the Host header chooses the site)", *served]
        return [f"Browse     {_address(listener)}{sites[0].home}"]
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback and not settings.proxy_password:
        raise FootpathError("Off loopback, forward mode needs a password. Set FOOTPATH_PROXY_PASSWORD.")
    return _prepare_forward_mode(_address(listener), sites, settings)


def _prepare_forward_mode(address: str, sites: tuple[Site, ...], settings: Settings) -> list[str]:
    """Make the certificate authority, and return the instructions for setting up a browser and for undoing that."""
    # Imported here, so that reverse mode's supervisor does not load cryptography.
    from proxy.forward.authority import ensure_authority

    authority = ensure_authority(data_folder(settings), [site.name for site in sites])
    path, name = shlex.quote(str(authority.certificate)), shlex.quote(authority.name)
    if sys.platform == "darwin":
        trust = f"security add-trusted-cert -p ssl -k ~/Library/Keychains/login.keychain-db {path}"
        remove = f"security delete-certificate -t -c {name}"
    else:
        trust = f"certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n {name} -i {path}"
        remove = f"certutil -d sql:$HOME/.pki/nssdb -D -n {name}"
    return [
        f"Sites      {' '.join(site.origin + site.home for site in sites)}",
        f"Proxy      {address}" + ("  (user footpath, with your proxy password)" if settings.proxy_password else ""),
        f"PAC        {address}/_footpath/proxy.pac  (sends only these sites to the proxy)",
        f"For HTTPS, trust this {'new ' if authority.is_new else ''}certificate. It can vouch for these sites only.",
        f"  File     {authority.certificate}",
        f"  Trust    {trust}",
        f"  Remove   {remove}",
        f"  Firefox  Settings, View Certificates, Authorities: import the file, and later delete {name}",
    ]


def _caught_signals() -> list[int]:
    """Collect stop signals in the returned list, so that a second one cannot interrupt the stopping."""
    caught: list[int] = []
    # Under nohup, a hang-up stays ignored.
    numbers = [n for n in _STOP_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, lambda got, _: caught.append(got))
    return caught


def _bind(address: str, flag: str) -> socket.socket:
    host, port = split_address(address)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024, dualstack_ipv6=host == "::")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise FootpathError(f"Cannot listen on {address}: {cause.lower()}. Choose another with {flag}.") from None


def _bind_admin(address: str) -> socket.socket:
    try:
        return _bind(address, "--admin")
    except FootpathError:
        if address != Settings().admin:
            raise
    # No one asked for this port, and a second Footpath on one machine should simply start.
    return _bind(f"{split_address(address)[0]}:0", "--admin")


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _refuse_loop(site: Site, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    origin = web_address(site.origin)
    if origin.port == str(port) and origin.hostname.strip("[]") in (host, "localhost", "127.0.0.1"):
        raise FootpathError(f"{site.origin} is Footpath's own address. Start the site, and choose another --listen.")
