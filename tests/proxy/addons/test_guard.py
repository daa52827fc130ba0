"""The firewall's decision, on made-up connections that are never opened."""

import asyncio

import pytest
from mitmproxy.connection import Client, Server
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy.addons.guard import Firewall, may_connect


@pytest.mark.parametrize(
    ("off_loopback", "port", "refused"), [(True, 6379, True), (True, 443, False), (False, 6379, False)]
)
def test_a_name_that_resolves_to_this_machine(off_loopback, port, refused):
    firewall = Firewall(lambda _, asked: asked == 443, everyone=off_loopback)
    client = Client(peername=("127.0.0.1", 1), sockname=("127.0.0.1", 2))
    data = ServerConnectionHookData(Server(address=("localhost", port)), client)
    asyncio.run(firewall.server_connect(data))
    assert bool(data.server.error) == refused


# The rule is tested as a function: no connection is opened.
LOCAL = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 255.255.255.255
:: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101:: nonsense"""


@pytest.mark.parametrize("address", LOCAL.split())
def test_a_local_address_is_for_listed_sites_only(address):
    assert not may_connect([address], listed=False)
    assert not may_connect(["93.184.215.14", address], listed=False)
    assert may_connect([address], listed=True)


def test_the_internet_is_open():
    assert may_connect(["93.184.215.14", "2606:4700::1111", "64:ff9b::5db8:d70e"], listed=False)
