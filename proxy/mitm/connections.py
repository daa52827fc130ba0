"""The sockets behind a client, which the addon API can neither close nor pause."""

import asyncio
import socket
import struct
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


def was_reset(client: Client, origin: Connection) -> bool:
    """Whether a connection to an origin ended in an error, which mitmproxy reports as an orderly close."""
    io = _transports(client).get(origin)
    return io is not None and cast(asyncio.StreamReader, io.reader).exception() is not None


def reset_on_close(client: Client) -> None:
    if client in _transports(client) and not (transport := transport_of(client)).is_closing():
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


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
