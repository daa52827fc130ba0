"""What `serve`, `browse` and `demo` do: listen, start the children, tell the user, and wait for a signal."""

import contextlib
import ipaddress
import logging
import os
import signal
import socket
import time

from msgspec.structs import replace

from footpath.browse.browser import Browser
from footpath.child_config import ChildConfig
from footpath.config import split_address
from footpath.dashboard.web.access import Access
from footpath.serve.children import Children
from footpath.serve.logs import start_logging
from footpath.serve.store import prepare_store, served_store
from footpath.storage import data_folder
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site, web_address

logger = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(
    sites: tuple[Site, ...],
    settings: Settings,
    *,
    forward: bool = False,
    first_site: str = "",
    browser: Browser | None = None,
) -> None:
    """Serve until a signal comes, or until `browser` is closed."""
    start_logging("supervisor", settings.log_format)
    with contextlib.ExitStack() as stack:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # until there are children to stop in good order
        listener = admin = access = mode = None
        if "proxy" in settings.roles:
            bind = _bind_or_move if browser else _bind
            listener = stack.enter_context(bind(settings.listen, "listen"))
            _check_proxy(listener, sites, settings, forward)
        if "dashboard" in settings.roles:
            admin = stack.enter_context(_bind_or_move(settings.admin, "admin"))
        if admin or (forward and settings.proxy_password):
            access = Access.open(settings, data_folder(settings))
            settings = replace(settings, admin_token=access.token)  # for the home page
        address = _address(listener) if listener else ""
        if forward:
            # Imported here, so that reverse mode's supervisor does not load cryptography.
            from footpath.serve.forward import ForwardMode

            mode = ForwardMode(sites, settings, browser)
            sites, settings = mode.sites, mode.settings
        redis_url = stack.enter_context(served_store(sites, settings))

        signals = _caught_signals()
        children = Children(listener, admin, access, address, first_site)
        stack.callback(children.stop)
        config = ChildConfig(sites, settings, redis_url, forward)
        children.start(config, mode.chains if mode else {})
        if mode and browser:
            children.open_browser(config, mode.prepare_browser(address), browser.log)
        children.wait_until_ready()
        guide = [] if not listener else mode.guide(address) if mode else _reverse_guide(address, sites, settings)
        if admin and access:
            # JSON logs are collected and kept, so they get no key.
            key = f"#key={access.invitation}" if settings.log_format == "text" else ""
            guide.append(f"Dashboard  {_address(admin)}/{key}")
        periods = {settings.of_site(site.name).retention_months for site in sites} or {settings.retention_months}
        retention = " or ".join(f"{months:g}" for months in sorted(periods))
        guide.append(f"Data       {settings.data}  (views are kept for {retention} months)")
        guide.append("Closing the browser, or Ctrl-C, stops Footpath." if browser else "Ctrl-C stops Footpath.")
        with contextlib.suppress(OSError):  # the output may go to a disk that is full
            print(*guide, sep="\n", flush=True)
        while not signals and children.browser_status is None:
            children.revive()
            try:
                if mode and mode.refresh():
                    prepare_store(redis_url, mode.sites, settings)
                    children.replace(replace(config, sites=mode.sites), mode.chains)
            except (FootpathError, OSError) as error:
                logger.error("The change of sites failed, so the earlier ones are served: %s", error)
            time.sleep(0.2)
        if browser and children.browser_status and not signals:
            raise browser.failure()


def _check_proxy(listener: socket.socket, sites: tuple[Site, ...], settings: Settings, forward: bool) -> None:
    for site in sites:
        _refuse_loop(site, listener)
    if forward and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback and not settings.proxy_password:
        raise FootpathError("Off loopback, forward mode needs a password. Set FOOTPATH_PROXY_PASSWORD.")


def _reverse_guide(address: str, sites: tuple[Site, ...], settings: Settings) -> list[str]:
    if not settings.sites:
        return [f"Browse     {address}{sites[0].home}"]
    served = (f"Site       {site.origins[0]}{site.home}  (from {site.origin})" for site in sites)
    return [f"Proxy      {address}  (the Host header chooses the site)", *served]


def _caught_signals() -> list[int]:
    """Collect stop signals in the returned list, so that a second one cannot interrupt the stopping."""
    caught: list[int] = []
    # Under nohup, a hang-up stays ignored.
    numbers = [n for n in _STOP_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, lambda got, _: caught.append(got))
    return caught


def _bind(address: str, setting: str) -> socket.socket:
    host, port = split_address(address)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024, dualstack_ipv6=host == "::")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise FootpathError(f"Cannot listen on {address}: {cause.lower()}. Choose another with --{setting}.") from None


def _bind_or_move(address: str, setting: str) -> socket.socket:
    try:
        return _bind(address, setting)
    except FootpathError:
        if address != getattr(Settings(), setting):
            raise
    # No one asked for this port, and a second Footpath on one machine should simply start.
    return _bind(f"{split_address(address)[0]}:0", setting)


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
