"""A site, and the addresses that name it."""

from collections.abc import Collection

from ada_url import URL
from msgspec import Struct

from recommender.errors import FootpathError


def web_address(text: str) -> URL:
    """Parse an address that a user typed."""
    try:
        url = URL(text)
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise FootpathError(f"{text!r} is not a web address. Write it like https://example.org")
    if url.username or url.password:
        raise FootpathError(f"The address of {url.host} holds a login. Put that in the crawl_headers setting.")
    return url


def port_of(url: URL) -> int:
    return int(url.port or (443 if url.protocol == "https:" else 80))


def without_www(host: str) -> str:
    """Return what a host and its twin with or without `www.` have in common. The two are one site."""
    return host.removeprefix("www.")


def known_as(name: str, known: Collection[str]) -> str:
    """Return the name that a site already has among `known`, with or without `www.`, or else `name`."""
    return name if name in known else next((one for one in known if without_www(one) == without_www(name)), name)


class Site(Struct, frozen=True):
    name: str  # a host; it names the site's keys in the store
    origin: str  # scheme://host[:port] of the server behind the proxy
    home: str = "/"
    public: str = ""  # scheme://host[:port] that visitors type, where the operator gave one

    @classmethod
    def at(cls, site_url: str, public_url: str = "") -> "Site":
        origin = web_address(site_url)
        home = origin.pathname + origin.search
        if not public_url:
            return cls(origin.hostname, origin.origin, home)
        public = web_address(public_url)
        if public.pathname != "/" or public.search:
            raise FootpathError(f"public_url cannot have a path, since paths are kept. Use {public.origin}")
        return cls(public.hostname, origin.origin, home, public.origin)

    @property
    def origins(self) -> tuple[str, ...]:
        """The site's addresses, the one that a stranger would use first."""
        return (self.public, self.origin) if self.public else (self.origin,)
