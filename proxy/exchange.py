"""mitmproxy's HTTP layer, with what a server needs and its hooks cannot give.

This is the only module that reaches below the addon API, and the reason why mitmproxy's minor version is pinned.
"""

import re
from collections.abc import Iterator

from mitmproxy import ctx, http
from mitmproxy.connection import Client
from mitmproxy.net.http import http1
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http import (
    HttpLayer,
    HTTPMode,
    HttpStream,
    RequestData,
    RequestEndOfMessage,
    RequestHeaders,
    RequestProtocolError,
    ResponseData,
    ResponseHeaders,
    ResponseProtocolError,
    SendHttp,
    _http1,
)
from mitmproxy.proxy.layers.http._events import ErrorCode
from mitmproxy.proxy.server import ConnectionIO

from proxy import answers
from proxy.counters import counts

# A request that we answer ourselves is read whole. Any other is streamed.
MAX_OWN_BODY = 64 << 10
MAX_HEAD = 64 << 10
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_MAX_AHEAD = 1 << 20
_MAX_DISCARDED = 32 << 20

DIRECT = "footpath.direct"  # flow metadata: the request was meant for this server, not for a proxy
TIMED_OUT = "footpath.timed_out"


class ClientSide(_http1.Http1Server):
    """mitmproxy would collect a request's head, or what is sent ahead of its turn, without limit."""

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        if len(self.buf) > MAX_HEAD and not _END_OF_HEAD.search(self.buf._data, 0, MAX_HEAD):
            refusal = answers.refusal(431, f"The limit for a request's head is {MAX_HEAD} bytes.")
            refusal.headers["Connection"] = "close"
            yield commands.SendData(self.conn, http1.assemble_response(refusal))
            self.state = self._drop
        else:
            yield from super().read_headers(event)

    def _drop(self, event: events.Event) -> CommandGenerator[None]:
        # Closing at once would reset the connection before the client had read the refusal. SlowClients ends it.
        self.buf.maybe_extract_at_most(len(self.buf))
        if isinstance(event, events.ConnectionClosed):
            yield commands.CloseConnection(self.conn)

    def wait(self, event: events.Event) -> CommandGenerator[None]:
        too_far_ahead = len(self.buf) > _MAX_AHEAD
        return super().wait(events.ConnectionClosed(self.conn) if too_far_ahead else event)


class Exchanges(HttpLayer):
    def __init__(self, context: Context, mode: HTTPMode) -> None:
        super().__init__(context, mode)
        self.connections[context.client] = ClientSide(context.fork())

    def make_stream(self, stream_id: int) -> CommandGenerator[None]:
        stream = self.streams[stream_id] = Exchange(self.context.fork(), stream_id)
        yield from self.event_to_child(stream, events.Start())


class Exchange(HttpStream):
    _retried = False
    _discarded = 0

    def check_invalid(self, request: bool) -> CommandGenerator[bool]:
        if request:  # the last moment at which the request line is as it was sent
            self.flow.metadata[DIRECT] = self.mode is HTTPMode.regular and not self.flow.request.authority
        return super().check_invalid(request)

    def state_consume_request_body(self, event: events.Event) -> CommandGenerator[None]:
        if isinstance(event, RequestData) and self._is_too_large(event):
            # The answer goes out at once. Closing now would reset the connection before the client had read it.
            response = self.flow.response or answers.refusal(413, f"The limit is {MAX_OWN_BODY} bytes.")
            yield from self._send(response)
            self.client_state = self._discard
        else:
            yield from super().state_consume_request_body(event)

    def _is_too_large(self, event: RequestData) -> bool:
        announced = int(self.flow.request.headers.get("content-length", "0"))
        return max(announced, len(self.request_body_buf) + len(event.data)) > MAX_OWN_BODY

    def _discard(self, event: events.Event) -> CommandGenerator[None]:
        self._discarded += len(event.data) if isinstance(event, RequestData) else 0
        if isinstance(event, RequestEndOfMessage) or self._discarded > _MAX_DISCARDED:
            yield from self._hang_up()

    def handle_protocol_error(self, event: RequestProtocolError | ResponseProtocolError) -> CommandGenerator[None]:
        if isinstance(event, ResponseProtocolError) and self.flow.response is None:
            if self._may_retry(event):
                return (yield from self._retry())
            if self.client_state != self.state_errored:
                # mitmproxy's own page would tell visitors the origin's address and our software.
                counts["origin_failures"] += 1
                yield from self._send(answers.origin_failed(timed_out=TIMED_OUT in self.flow.metadata))
        yield from super().handle_protocol_error(event)

    def _may_retry(self, event: ResponseProtocolError) -> bool:
        """An origin may close an idle connection just as we use it. Browsers ask again, so we do."""
        return (
            event.message == "server closed connection"
            and self.flow.request.method in ("GET", "HEAD")
            and self.flow.request.raw_content == b""
            and TIMED_OUT not in self.flow.metadata
            and not self._retried
        )

    def _retry(self) -> CommandGenerator[None]:
        self._retried = True
        if (yield from self.make_server_connection()):
            yield SendHttp(RequestHeaders(self.stream_id, self.flow.request, True), self.context.server)
            yield SendHttp(RequestEndOfMessage(self.stream_id), self.context.server)

    def _send(self, response: http.Response) -> CommandGenerator[None]:
        response.headers["Connection"] = "close"
        yield SendHttp(ResponseHeaders(self.stream_id, response), self.context.client)
        if self.flow.request.method != "HEAD":
            yield SendHttp(ResponseData(self.stream_id, response.raw_content or b""), self.context.client)

    def _hang_up(self) -> CommandGenerator[None]:
        self.client_state = self.server_state = self.state_errored
        yield SendHttp(ResponseProtocolError(self.stream_id, "", ErrorCode.KILL), self.context.client)


def origin_connections(client: Client) -> Iterator[ConnectionIO]:
    """The connections, open or opening, that were made for this client."""
    if handler := ctx.master.addons.get("proxyserver").connections.get(client.id):
        yield from [io for connection, io in handler.transports.items() if connection is not client]


def hang_up(client: Client) -> None:
    handler = ctx.master.addons.get("proxyserver").connections.get(client.id)
    if handler and (io := handler.transports.get(client)) and io.handler:
        io.handler.cancel("too slow")


_INTERIM = re.compile(rb"HTTP/1\.[01] 1(?!01)\d\d")
_read_headers = _http1.Http1Client.read_headers


def _read_final_headers(self: _http1.Http1Client, event: events.ConnectionEvent) -> CommandGenerator[None]:
    """mitmproxy would take `103 Early Hints` for the answer, and drop the page that follows."""
    while _INTERIM.match(self.buf._data) and self.buf.maybe_extract_lines():
        pass
    return _read_headers(self, event)


_http1.Http1Client.read_headers = _read_final_headers  # type: ignore[method-assign]
