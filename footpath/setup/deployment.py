"""What `footpath setup` writes for a site, and the commands that put it to work."""

import asyncio
import getpass
import os
import shlex
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from ada_url import URL

import footpath
from footpath.config import split_address
from footpath.setup.fronts import Front, caddyfile, fill_in, nginx_file, quoted
from proxy.addresses import is_loopback
from proxy.certificate_name import certificate_name
from recommender.errors import FootpathError
from recommender.settings import OF_THE_PROCESS, Settings
from recommender.site import Site, port_of

type Server = Literal["caddy", "nginx"]

SETTINGS_FILE = "footpath.toml"
DATA = "/var/lib/footpath"
_OWN_USER = "footpath"
_FILE_SETTINGS = ("origin_ca", "country_database")


class Deployment(NamedTuple):
    files: dict[str, str]  # by name
    commands: list[str]  # to be run in their folder
    program: str  # how the operator runs a command on the service's store
    admin: str


def check_addresses(site: Site) -> None:
    """Raise unless a front server can take the public address and pass requests on to the site."""
    origin, public = URL(site.origin), URL(site.public)
    if public.protocol != "https:" and is_loopback(public.hostname):
        raise FootpathError(
            "On this machine nothing need be set up. Run `footpath serve` with the site's address, and browse or name "
            "the address that it prints."
        )
    if public.protocol != "https:":
        raise FootpathError(f"The front server ends TLS. Give its address as https://{public.host}")
    ports = {int(public.port)} if public.port else {80, 443}
    is_here = origin.hostname == public.hostname or is_loopback(origin.hostname)
    if is_here and port_of(origin) in ports:
        raise FootpathError(
            f"The front server needs the port of {site.origin}. Move the site to another, and give that address."
        )


def plan(
    site: Site, settings: Settings, server: Server, certificate: tuple[Path, Path] | None, beside: str = ""
) -> Deployment:
    """`beside` is Footpath's own address, for a site that is not proxied."""
    files = {name: str(Path(path).absolute()) for name in _FILE_SETTINGS if (path := getattr(settings, name))}
    listen, admin = _avoid_sites_ports(site, settings.listen, settings.admin)
    # JSON logs hold no link that signs in to the dashboard, and a journal is kept.
    settings = msgspec.structs.replace(settings, data=DATA, log_format="json", listen=listen, admin=admin, **files)
    host, port = split_address(listen)
    reached = f"127.0.0.1:{port}" if host in ("0.0.0.0", "::") else listen
    tls_name, fronted = asyncio.run(certificate_name(site, settings)), Site.at(site.origin, beside or site.public)
    front = Front(fronted, reached, tls_name, settings.origin_ca, certificate, bool(beside))
    program = Path(sys.executable).with_name("footpath")
    needed = [program, Path(sys.executable).resolve(), Path(footpath.__file__), *map(Path, files.values())]
    user = _user_who_may_read(needed)
    in_home = any(path.is_relative_to(top) for path in needed for top in ("/home", "/root", Path.home()))
    unit = {
        "User=footpath": f"User={quoted(user)}",
        "/usr/local/bin/footpath": quoted(program),
        "ProtectHome=yes": "ProtectHome=read-only" if in_home else "ProtectHome=yes",
    }
    written = {SETTINGS_FILE: _settings_file(site, settings), "footpath.service": fill_in("footpath.service", unit)}
    written |= {"Caddyfile": caddyfile(front)} if server == "caddy" else {"nginx.conf": nginx_file(front)}
    commands = [*_service_commands(user), *(_caddy_commands if server == "caddy" else _nginx_commands)(front)]
    return Deployment(written, commands, f"cd /etc/footpath && sudo -u {user} {shlex.quote(str(program))}", admin)


def write(deployment: Deployment, folder: Path) -> None:
    """Write every file, or none if any is there already."""
    if taken := [name for name in deployment.files if os.path.lexists(folder / name)]:
        raise FootpathError(f"{folder / taken[0]} exists, so nothing was written. Give another folder as --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in deployment.files.items():
            # The settings may hold passwords.
            (folder / name).touch(0o600 if name == SETTINGS_FILE else 0o644, exist_ok=False)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise FootpathError(f"Cannot write in {folder} ({error.strerror}). Give another folder as --out.") from None


def _settings_file(site: Site, settings: Settings) -> str:
    """The settings that differ from the defaults, so that those of a trial carry over."""
    usual = msgspec.to_builtins(Settings())
    given = {name: value for name, value in msgspec.to_builtins(settings).items() if value != usual[name]}
    own = {name: given.pop(name) for name in list(given) if name not in OF_THE_PROCESS}
    table = {"origin": site.origin + site.home, **own, **({"public_url": site.public} if site.public else {})}
    # In a list, the writer would put a short table on one line, which is hard to add to.
    top, below = (msgspec.toml.encode(part).decode() for part in (given, {"sites": table}))
    return top + "\n" + below.replace("[sites]\n", "[[sites]]\n", 1)


def _avoid_sites_ports(site: Site, *addresses: str) -> Iterator[str]:
    """Move an address to another port if the site uses it, since sites often have Footpath's default ports."""
    taken = {port_of(URL(address)) for address in site.origins}
    for address in addresses:
        port = split_address(address)[1]
        yield f"{address.rpartition(':')[0]}:{port + 10}" if port in taken else address


def _user_who_may_read(paths: list[Path]) -> str:
    """Return the service's user. A dedicated one could not read an installation in a private folder."""
    needs = [(part, stat.S_IROTH if part == path else stat.S_IXOTH) for path in paths for part in (*path.parents, path)]
    private = [part for part, right in needs if part.exists() and not part.stat().st_mode & right]
    if not private:
        return _OWN_USER
    # Under sudo. The unit takes away root's right to enter other users' folders.
    return private[0].owner() if os.geteuid() == 0 else getpass.getuser()


def _service_commands(user: str) -> Iterator[str]:
    """The commands that install the service. They may be run again, as when a trial is followed by the real address."""
    if user == _OWN_USER:
        yield f"id {user} >/dev/null 2>&1 || sudo useradd --system --home-dir {DATA} {user}"
    yield f"sudo install -b -D -m 600 -o {user} {SETTINGS_FILE} /etc/footpath/{SETTINGS_FILE}"
    yield "sudo cp footpath.service /etc/systemd/system/ && sudo systemctl daemon-reload"
    yield "sudo systemctl enable footpath && sudo systemctl restart footpath"


def _caddy_commands(front: Front) -> Iterator[str]:
    main = "/etc/caddy/Caddyfile"
    yield "sudo cp -b Caddyfile /etc/caddy/footpath.caddy"
    # Caddy refuses a site that is imported twice. The file's last line may lack its end.
    yield f"grep -q '^import footpath.caddy' {main} || printf '\\nimport footpath.caddy\\n' | sudo tee -a {main}"
    yield "sudo systemctl reload caddy"
    if front.has_own_authority:  # the crawler comes through the public address too
        yield "sudo caddy trust && sudo systemctl restart footpath"


def _nginx_commands(front: Front) -> Iterator[str]:
    if front.certificate is None:
        yield f"sudo certbot certonly --nginx -d {front.public.hostname}"
    yield "sudo cp -b nginx.conf /etc/nginx/conf.d/footpath.conf && sudo nginx -t && sudo systemctl reload nginx"
