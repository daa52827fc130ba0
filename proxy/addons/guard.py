"""Forward mode's access control: the password, and where people on other machines may connect."""

import asyncio
import socket
from collections.abc import Callable, Iterable
from weakref import WeakSet

from mitmproxy import http
from mitmproxy.connection import Client
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy import answers
from proxy.addresses import is_on_the_internet, parse_address
from proxy.forward.people import People
from proxy.mitm.connections import close_origins
from proxy.mitm.exchange import DIRECT

_REFUSED = "Footpath does not connect to private addresses."


class Password:
    """Asks forward mode's users for the password. The PAC file needs none, since browsers cannot give it there."""

    def __init__(self, people: People) -> None:
        self._people = people
        self._tunnels: WeakSet[Client] = WeakSet()

    def http_connect(self, flow: http.HTTPFlow) -> None:
        if self._admit(flow):
            self._tunnels.add(flow.client_conn)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.client_conn not in self._tunnels and not flow.metadata.get(DIRECT):
            self._admit(flow)

    def _admit(self, flow: http.HTTPFlow) -> bool:
        if self._people.signs_in(flow.client_conn, flow.request.headers.pop("Proxy-Authorization", "")):
            return True
        flow.response = answers.refusal(
            407, "Give the proxy password, and as the user your key from the proxy's home page."
        )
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


def may_connect(addresses: Iterable[str], *, listed: bool) -> bool:
    """Whether a destination is a listed site, or all the `addresses` of its name are on the internet."""
    return listed or all(map(is_on_the_internet, addresses))
