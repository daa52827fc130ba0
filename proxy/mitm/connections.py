"""The sockets behind a client, which the addon API can neither close nor pause."""

import asyncio
from typing import cast

from mitmproxy import ctx
from mitmproxy.connection import Client, Connection
from mitmproxy.proxy.server import ConnectionHandler, ConnectionIO


def handler_of(client: Client) -> ConnectionHandler | None:
    return cast(ConnectionHandler | None, ctx.master.addons.get("proxyserver").connections.get(client.id))


def _transports(client: Client) -> dict[Connection, ConnectionIO]:
    return dict(handler.transports) if (handler := handler_of(client)) else {}


def transport_of(client: Client) -> asyncio.Transport:
    return cast(asyncio.Transport, cast(asyncio.StreamWriter, _transports(client)[client].writer).transport)


def close_client(client: Client) -> None:
    if (io := _transports(client).get(client)) and io.handler and io.writer:
        io.writer.close()
        io.handler.cancel("hung up")


def cancel_origins(client: Client) -> None:
    """Stop waiting for the connections, open or opening, that were made for this client."""
    for connection, io in _transports(client).items():
        if connection is not client and io.handler:
            io.handler.cancel("no answer in time")


def close_origins(client: Client) -> None:
    """Close this client's connections to origins at once, so that nothing more is sent on them."""
    for connection, io in _transports(client).items():
        if connection is not client and io.writer:
            io.writer.close()
