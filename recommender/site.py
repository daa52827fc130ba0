"""A site, and the addresses that name it."""

from collections.abc import Collection, Iterable

from ada_url import URL
from msgspec import Struct
from msgspec.structs import replace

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
    starts: tuple[str, ...] = ()  # in forward mode, the paths that were listed. Each names a folder.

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

    @property
    def is_guest(self) -> bool:
        """Whether the site is someone else's, and Footpath a browser's proxy for it."""
        return bool(self.starts)

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(_folder_of, self.starts))) or ("/",)

    def covers(self, address: str) -> bool:
        """Whether a path, with any query, is within the listed folders."""
        return f"{address.partition('?')[0]}/".startswith(self.folders)


def _folder_of(start: str) -> str:
    """`/3` and `/3/index.html` both name `/3/`. So does `/3.12`, since a file's extension begins with a letter."""
    above, _, name = start.partition("?")[0].rpartition("/")
    is_file = "." in name and name.rpartition(".")[2].isalpha() and not name.endswith(".x")
    return f"{above}/" if is_file or not name else f"{above}/{name}/"


def as_guest(listed: Iterable[Site]) -> tuple[Site, ...]:
    """Return forward mode's sites: one for each host, with all of its listed folders."""
    sites: dict[str, Site] = {}
    for one in listed:
        first = sites.get(one.name, one)
        if one.public:
            raise FootpathError("Forward mode keeps each site's own address. Leave out the public URL.")
        if one.origin != first.origin:
            raise FootpathError(f"A site is named by its host, which {first.origin} and {one.origin} share. List one.")
        sites[one.name] = replace(first, starts=tuple(dict.fromkeys([*first.starts, *(one.starts or [one.home])])))
    return tuple(sites.values())
