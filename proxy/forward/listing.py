"""The sites that the owner adds on the home page. A worker writes their file, and the supervisor watches it."""

import re
from collections.abc import Sequence
from pathlib import Path

from ada_url import URL

from proxy.addresses import is_loopback
from proxy.forward import SIDE_PORT
from recommender.errors import FootpathError
from recommender.files.writing import replacing
from recommender.site import Site, as_guest, port_of, without_www

_FILE = "added-sites.txt"
# What a certificate can name. Browsers take far more, such as `*` and quotes.
_HOST = re.compile(r"\[[0-9a-f:]+\]|(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")


def with_scheme(typed: str) -> str:
    """Complete an address like `docs.python.org/3/`. Only this machine is taken to speak plain HTTP."""
    typed = typed.strip()
    if re.match(r"[\w+.-]+:/|[/.~]", typed) or not URL.can_parse(f"https://{typed}"):
        return typed
    return f"{'http' if is_loopback(URL(f'https://{typed}').hostname) else 'https'}://{typed}"


def read_added(data: str) -> list[str]:
    try:
        return Path(data, _FILE).read_text(encoding="utf-8", errors="replace").split()
    except FileNotFoundError:
        return []


def write_added(data: str, addresses: Sequence[str]) -> None:
    with replacing(Path(data, _FILE)) as file:
        file.write("".join(f"{address}\n" for address in addresses).encode())


def with_site(sites: Sequence[Site], address: str) -> tuple[Site, ...]:
    """Return forward mode's sites with one more site or folder, or raise if it cannot stand beside them."""
    new = Site.at(address)
    if not _HOST.fullmatch(new.name):
        raise FootpathError(f"{new.name[:80]!r} is not a host name. Write it like docs.python.org")
    if port_of(URL(new.origin)) == SIDE_PORT:
        raise FootpathError(f"Footpath keeps port {SIDE_PORT} for itself. Give the site's own port.")
    for site in sites:
        # The twin would get the other's settings, and its login with them.
        if site.name != new.name and without_www(site.name) == without_www(new.name):
            raise FootpathError(f"{new.name} and {site.name} count as one site. List only one of them.")
    return as_guest([*sites, new])
