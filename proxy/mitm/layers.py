"""Choosing Footpath's protocol layers for the connections to a served site, and for no others."""

import logging
from collections import deque
from collections.abc import Callable
from typing import Any, cast
from weakref import WeakSet

from mitmproxy import ctx
from mitmproxy.connection import Client, Connection
from mitmproxy.hooks import Hook
from mitmproxy.net.tls import starts_like_tls_record
from mitmproxy.options import Options
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layer import CommandGenerator, NextLayer
from mitmproxy.proxy.layers import ClientTLSLayer, ServerTLSLayer, TCPLayer
from mitmproxy.proxy.layers.http import (
    GetHttpConnection,
    Http1Server,
    HttpLayer,
    HTTPMode,
    HttpRequestHeadersHook,
    HttpRequestHook,
    HttpResponseHeadersHook,
    HttpResponseHook,
    RegisterHttpConnection,
)
from mitmproxy.proxy.layers.modes import HttpProxy
from mitmproxy.proxy.mode_specs import ReverseMode
from mitmproxy.tls import ClientHelloData

from proxy.mitm.connections import handler_of
from proxy.mitm.exchange import Exchange
from proxy.mitm.http1 import ClientSide, OriginSide

type Listed = Callable[[str, int], object]  # whether this host and port are a served site's

FLOW_HOOKS = HttpRequestHeadersHook, HttpRequestHook, HttpResponseHeadersHook, HttpResponseHook

POOL = "footpath.pool"  # flow metadata: only flows with the same value share a connection to an origin

_claimed: WeakSet[Client] = WeakSet()


def is_claimed(client: Client) -> bool:
    """Whether Footpath's layers handle this client's current request."""
    return client in _claimed


def _claim(context: Context) -> Context:
    _claimed.add(context.client)
    context.options = cast(Options, _OwnOptions())
    return context


class _OwnOptions:
    """mitmproxy's options, as the layers of a claimed connection see them."""

    # Reports and suggestions need no origin, and a connection made early may be stale when it is needed.
    connection_strategy = "lazy"
    keep_host_header = True
    websocket, rawtcp = False, True  # a WebSocket is relayed as plain bytes

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = getattr(ctx.options, name)
        return value


class _LenientHttp(HttpLayer):
    def register_connection(self, command: RegisterHttpConnection) -> CommandGenerator[None]:
        if not command.err and is_claimed(self.context.client):
            # mitmproxy offers no way to choose this class, so the new and still unused object is converted.
            origin = cast(OriginSide, self.connections[command.connection].context.layers[-1])
            origin.__class__ = OriginSide
            origin.state = origin.read_headers
        return super().register_connection(command)


class OwnHttp(_LenientHttp):
    """The HTTP layer of a connection whose requests are all Footpath's."""

    run_now: Callable[[Hook], bool] | None = None  # see `speedups`

    def __init__(self, context: Context, mode: HTTPMode) -> None:
        super().__init__(context, mode)
        self.connections[context.client] = ClientSide(context.fork())
        self._pools: dict[Connection, object] = {}

    def get_connection(self, event: GetHttpConnection, *, reuse: bool = True) -> CommandGenerator[None]:
        """Two sites at one address may differ in the name that they give in the handshake, and in whom they trust."""
        if (pool := cast(Exchange, self.command_sources[event]).flow.metadata.get(POOL)) is not None:
            matches = event.connection_spec_matches
            vars(event)["connection_spec_matches"] = lambda one: self._pools.get(one) is pool and matches(one)
        yield from super().get_connection(event, reuse=reuse)
        if pool is not None and len(self._pools) < len(self.connections):
            self._pools |= dict.fromkeys(self.connections.keys() - self._pools.keys(), pool)

    def make_stream(self, stream_id: int) -> CommandGenerator[None]:
        self.streams[stream_id] = Exchange(self.context.fork(), stream_id)
        return self.event_to_child(self.streams[stream_id], events.Start())

    def handle_event(self, event: events.Event) -> CommandGenerator[None]:
        """Join what one event sends to the client, since each write to a socket is costly.

        A hook that need not wait is run here, which saves a task. As in mitmproxy, it ends after the event has.
        """
        client, pieces, pending = self.context.client, [], deque([event])
        while pending:
            for command in super().handle_event(pending.popleft()):
                if isinstance(command, commands.SendData) and command.connection is client:
                    pieces.append(command.data)
                elif isinstance(command, FLOW_HOOKS) and self.run_now and self.run_now(command):
                    pending.append(events.HookCompleted(command))
                elif not isinstance(command, commands.Log) or command.level >= logging.WARNING:  # it would part them
                    if pieces:
                        yield commands.SendData(client, b"".join(pieces))
                        pieces = []
                    yield command
        if pieces:
            yield commands.SendData(client, b"".join(pieces))


class SharedHttp(_LenientHttp):
    """The HTTP layer of a connection to a user's own mitmproxy, on which each request may be for another site."""

    def __init__(self, context: Context, listed: Listed) -> None:
        super().__init__(context, HTTPMode.regular)
        self._listed = listed

    def make_stream(self, stream_id: int) -> CommandGenerator[None]:
        request = cast(Http1Server, self.connections[self.context.client]).request
        assert request
        if self._listed(request.host, request.port) if request.authority else request.path.startswith("/_footpath/"):
            self.streams[stream_id] = Exchange(_claim(self.context.fork()), stream_id)
            return self.event_to_child(self.streams[stream_id], events.Start())
        _claimed.discard(self.context.client)
        return super().make_stream(stream_id)


class ReverseLayers:
    """The addon that claims the connections to a reverse-mode port."""

    def client_connected(self, client: Client) -> None:
        is_reverse = isinstance(client.proxy_mode, ReverseMode) and client.transport_protocol == "tcp"
        if is_reverse and (handler := handler_of(client)):
            _claim(handler.layer.context)

    def next_layer(self, choice: NextLayer) -> None:
        if is_claimed((context := choice.context).client):
            if cast(ReverseMode, context.client.proxy_mode).scheme == "https":
                tls = choice.layer = ServerTLSLayer(context)
                tls.child_layer = OwnHttp(context, HTTPMode.transparent)
            else:
                choice.layer = OwnHttp(context, HTTPMode.transparent)


class ForwardLayers:
    """The addon that opens the listed sites' traffic. All else is tunnelled or, if `shared`, left to mitmproxy."""

    def __init__(self, listed: Listed, shared: bool) -> None:
        self._listed = listed
        self._shared = shared

    def next_layer(self, choice: NextLayer) -> None:
        context, is_tls = choice.context, starts_like_tls_record(choice.data_client())
        if isinstance(context.layers[-1], HttpProxy):
            if not self._shared:
                choice.layer = OwnHttp(_claim(context), HTTPMode.regular)
            elif not is_tls:
                choice.layer = SharedHttp(context, self._listed)
        elif not (context.server.address and self._listed(*context.server.address[:2])):
            if not self._shared:
                choice.layer = TCPLayer(context, ignore=True)
        elif is_tls and not isinstance(context.layers[-1], ClientTLSLayer):
            tls = choice.layer = ServerTLSLayer(_claim(context))
            tls.child_layer = ClientTLSLayer(context)
        else:
            choice.layer = OwnHttp(_claim(context), HTTPMode.transparent)

    def tls_clienthello(self, hello: ClientHelloData) -> None:
        # mitmproxy's HTTP/2 buffers a download without bound when the client stalls, and blocks a sixth long request.
        if is_claimed(client := hello.context.client):
            client.alpn, client.alpn_offers = b"http/1.1", [offer for offer in client.alpn_offers if offer != b"h2"]
