"""Forward mode's access control: the password, and where people on other machines may connect."""

import asyncio
import base64
import hmac
import ipaddress
import socket
from collections.abc import Callable, Iterable
from weakref import WeakSet

from mitmproxy import http
from mitmproxy.connection import Client
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy import answers
from proxy.addresses import parse_address
from proxy.mitm.connections import close_origins
from proxy.mitm.exchange import DIRECT

_REFUSED = "Footpath does not connect to private addresses."
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV6_INTERNET = ipaddress.ip_network("2000::/3")


class Password:
    """Asks forward mode's users for the password. The PAC file needs none, since browsers cannot give it there."""

    def __init__(self, password: str) -> None:
        self._expected = base64.b64encode(f"footpath:{password}".encode())
        self._tunnels: WeakSet[Client] = WeakSet()

    def http_connect(self, flow: http.HTTPFlow) -> None:
        if self._admit(flow):
            self._tunnels.add(flow.client_conn)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.client_conn not in self._tunnels and not flow.metadata.get(DIRECT):
            self._admit(flow)

    def _admit(self, flow: http.HTTPFlow) -> bool:
        given = flow.request.headers.pop("Proxy-Authorization", "").partition(" ")[2]
        if hmac.compare_digest(given.encode(errors="surrogateescape"), self._expected):
            return True
        flow.response = answers.refusal(407, "Give the user footpath and the proxy password.")
        flow.response.headers["Proxy-Authenticate"] = 'Basic realm="Footpath", charset="UTF-8"'
        return False


class Firewall:
    """Refuses private and local destinations to those who reach forward mode over a network."""

    def __init__(self, listed: Callable[[str, int], object], everyone: bool) -> None:
        self._listed = listed
        self._everyone = everyone

    def _applies(self, data: ServerConnectionHookData) -> bool:
        local = parse_address(data.client.sockname[0])
        return self._everyone or local is None or not local.is_loopback

    def _allows(self, data: ServerConnectionHookData, addresses: list[str]) -> bool:
        assert data.server.address
        return may_connect(addresses, listed=bool(self._listed(*data.server.address[:2])))

    async def server_connect(self, data: ServerConnectionHookData) -> None:
        if not self._applies(data):
            return
        assert data.server.address
        try:
            found = await asyncio.get_running_loop().getaddrinfo(*data.server.address[:2], type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            data.server.error = str(error)
            return
        if not self._allows(data, [str(address[0]) for *_, address in found]):
            data.server.error = _REFUSED

    def server_connected(self, data: ServerConnectionHookData) -> None:
        # The name was resolved again to connect, and may have changed. Nothing has been sent yet.
        assert data.server.peername
        if self._applies(data) and not self._allows(data, [data.server.peername[0]]):
            close_origins(data.client)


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
