"""Where forward mode may connect for people on other machines."""

import ipaddress
from collections.abc import Iterable

from proxy.addresses import parse_address

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV6_INTERNET = ipaddress.ip_network("2000::/3")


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


def may_connect(addresses: Iterable[str], *, listed: bool) -> bool:
    """Whether a destination is a listed site, or all the `addresses` of its name are on the internet."""
    return listed or all(map(is_on_the_internet, addresses))
