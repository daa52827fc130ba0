"""The firewall's decision, on made-up connections that are never opened."""

import asyncio

import pytest
from mitmproxy.connection import Client, Server
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy.addons.guard import Firewall


@pytest.mark.parametrize(
    ("off_loopback", "port", "refused"), [(True, 6379, True), (True, 443, False), (False, 6379, False)]
)
def test_a_name_that_resolves_to_this_machine(off_loopback, port, refused):
    firewall = Firewall(lambda _, asked: asked == 443, everyone=off_loopback)
    client = Client(peername=("127.0.0.1", 1), sockname=("127.0.0.1", 2))
    data = ServerConnectionHookData(Server(address=("localhost", port)), client)
    asyncio.run(firewall.server_connect(data))
    assert bool(data.server.error) == refused
