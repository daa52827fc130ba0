"""Finding the client's IP address, and mapping the origin's address to the public one in headers."""

import functools
import ipaddress
import re
import socket
from collections.abc import Iterable

from ada_url import URL

from recommender.markup.link_ids import own_origin

type Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV6_INTERNET = ipaddress.ip_network("2000::/3")
_COOKIE_DOMAIN = re.compile(r";\s*domain\s*=\s*\.?([^;\s]*)\s*", re.I)
_QUOTED_OR_TARGET = re.compile(r""""(?:[^"\\]|\\.)*+"?|<([^>]*+)""")


@functools.lru_cache(256)
def origin_pattern(*origins: str) -> re.Pattern[bytes]:
    return own_origin(origins)


def host_of(origin: str) -> bytes:
    return origin.partition("//")[2].encode()


@functools.lru_cache(4096)
def parse_address(text: str) -> Address | None:
    """Read an address as sockets and load balancers write it, perhaps with a port."""
    text = text.strip()
    bare = (
        text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0] if text.count(":") == 1 else text
    )
    try:
        address = ipaddress.ip_address(bare)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else host == "localhost"


def is_on_the_internet(text: str) -> bool:
    address = parse_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        # Both forms lead to the IPv4 address that they hold.
        if address in _NAT64:
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.sixtofour:
            address = address.sixtofour
        elif address not in _IPV6_INTERNET:
            return False
    return address is not None and address.is_global and not address.is_multicast


def is_known_host(header: str, names: Iterable[str]) -> bool:
    """Check the Host header against DNS rebinding. An IP address is always safe, and a name must be known."""
    if (host := host_in(header)) is None:
        return False
    return parse_address(host) is not None or host in map(host_in, ("localhost", socket.gethostname(), *names))


def host_in(text: str) -> str | None:
    try:
        return URL(text if "://" in text else f"http://{text}").hostname
    except ValueError:
        return None


class TrustedProxies:
    def __init__(self, networks: Iterable[str]) -> None:
        self._networks = [ipaddress.ip_network(network, strict=False) for network in networks]

    def __contains__(self, text: str) -> bool:
        address = parse_address(text)
        return address is not None and any(address in network for network in self._networks)

    def visitor(self, peer: str, forwarded_for: str) -> str:
        """Return the visitor's address: the nearest hop that is not a trusted proxy. Earlier ones may be forged."""
        nearest = peer
        for hop in reversed(forwarded_for.split(",")):
            if nearest not in self or parse_address(hop) is None:
                break
            nearest = hop
        return str(parse_address(nearest) or nearest)


def map_url(url: str, old: str, new: str) -> str:
    found = origin_pattern(old).match(url.encode(errors="surrogateescape"))
    return new + url[found.end() :] if found else url


def map_links(links: str, old: str, new: str) -> str:
    """Map the targets of a Link header, and leave its quoted parameters alone."""
    return _QUOTED_OR_TARGET.sub(lambda part: "<" + map_url(part[1], old, new) if part[1] else part[0], links)


def map_cookie(cookie: str, origin_host: str, public_host: str) -> str:
    """Drop a Domain that covers the origin but not the public host, for which a browser would refuse the cookie."""

    def mapped(attribute: re.Match[str]) -> str:
        domain = "." + attribute[1].lower()
        return "" if f".{origin_host}".endswith(domain) and not f".{public_host}".endswith(domain) else attribute[0]

    return _COOKIE_DOMAIN.sub(mapped, cookie)
