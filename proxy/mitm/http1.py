"""mitmproxy's HTTP/1 connections, made as strict with clients as a server and as lenient with origins as a browser."""

import html
import re
from typing import Any

import h11
from mitmproxy.net.http.http1 import assemble_response
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http import HttpEvent, ReceiveHttp, ResponseProtocolError, _http1
from mitmproxy.proxy.layers.http._events import ErrorCode

from proxy import answers
from proxy.mitm import heads
from proxy.mitm.connections import reset_on_close, was_reset

MAX_HEAD = 64 << 10
_MAX_AHEAD = 1 << 20
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_BLANK_LINE = re.compile(rb"\r?\n")
_BLANK_OR_INTERIM = re.compile(rb"\r?\n|HTTP/1\.[01] 1(?!01)\d\d")
_PADDED_LENGTH = re.compile(rb"\ncontent-length:[ \t]*(0+)\d", re.I)
_STOCK_ERROR = re.compile(rb"HTTP/1\.1 (\d+).*<p>(.*?)(?:Disable the |</p>)", re.S)


class _ChunksWithoutTrailers(_http1.ChunkedReader):
    _next: h11.EndOfMessage | h11.ProtocolError | None = None  # what follows the data

    def __call__(self, buffer: Any) -> h11.Data | h11.EndOfMessage | None:
        """Also join the chunks that have arrived together, since each costs a pass through all the layers."""
        parts = []
        while self._next is None:
            try:
                event = super().__call__(buffer)
            except h11.ProtocolError as error:
                self._next = error
                break
            if event is None:
                break
            if isinstance(event, h11.Data):
                parts.append(event.data)
            else:
                self._next = h11.EndOfMessage()
        if parts:
            return h11.Data(b"".join(parts))
        if isinstance(self._next, h11.ProtocolError):
            raise self._next
        return self._next


class _EitherSide(_http1.Http1Connection):
    def read_body(self, event: events.Event) -> CommandGenerator[None]:
        if type(self.body_reader) is _http1.ChunkedReader:  # mitmproxy would crash at a trailer
            self.body_reader = _ChunksWithoutTrailers()
        return super().read_body(event)

    def _skip(self, unwanted: re.Pattern[bytes]) -> None:
        while unwanted.match(self.buf._data) and self.buf.maybe_extract_lines() is not None:
            pass


class ClientSide(_EitherSide, _http1.Http1Server):
    """Limits a request's head and what is sent ahead of its turn. mitmproxy would collect both without limit."""

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        self._skip(_BLANK_LINE)
        data = self.buf._data
        end = _END_OF_HEAD.search(data, 0, MAX_HEAD)
        if len(data) > MAX_HEAD and not end:
            yield commands.SendData(self.conn, _error_page(431, f"its head is over {MAX_HEAD} bytes"))
            self.state = self._drop
            return
        if end and (padded := _PADDED_LENGTH.search(data, 0, end.start())):  # valid, though mitmproxy refuses it
            data[padded.start(1) : padded.end(1)] = b" " * len(padded[1])
        yield from _with_our_error_pages(super().read_headers(event))

    def send(self, event: HttpEvent) -> CommandGenerator[None]:
        if not isinstance(event, ResponseProtocolError):
            return super().send(event)
        if self.response and self.request and self.request.is_http10:
            reset_on_close(self.context.client)  # with no chunks, nothing else can say that the body is not whole
        return _with_our_error_pages(super().send(event))

    def _drop(self, event: events.Event) -> CommandGenerator[None]:
        # Closing at once would reset the connection before the client had read the refusal. SlowClients ends it.
        self.buf.maybe_extract_at_most(len(self.buf))
        if isinstance(event, events.ConnectionClosed):
            yield commands.CloseConnection(self.conn)

    def wait(self, event: events.Event) -> CommandGenerator[None]:
        too_far_ahead = len(self.buf) > _MAX_AHEAD
        return super().wait(events.ConnectionClosed(self.conn) if too_far_ahead else event)


def _with_our_error_pages(made: CommandGenerator[None]) -> CommandGenerator[None]:
    """Replace mitmproxy's error pages, which would tell visitors about the origin and our software."""
    for command in made:
        if isinstance(command, commands.SendData) and (stock := _STOCK_ERROR.match(command.data)):
            command.data = _error_page(int(stock[1]), html.unescape(stock[2].decode()))
        yield command


def _error_page(status: int, reason: str) -> bytes:
    if status == 502:
        response = answers.origin_failed(timed_out=False)
    else:
        response = answers.refusal(status, f"The request was refused: {reason}")
    response.headers["Connection"] = "close"
    return bytes(assemble_response(response))


class OriginSide(_EitherSide, _http1.Http1Client):
    """Repairs a response's head before mitmproxy parses it, and tells a reset from the end of a body."""

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        # mitmproxy would take `103 Early Hints` for the answer, and drop the page that follows.
        self._skip(_BLANK_OR_INTERIM)
        if self.request and (lines := self.buf.maybe_extract_lines()):
            sent = self.request
            head = heads.response_head(lines, is_head=sent.method == "HEAD", may_switch="upgrade" in sent.headers)
            if head is None:
                return self._fail("it switched to a protocol that was not asked for")
            self.buf._data[:0] = head
        return super().read_headers(event)

    def read_body(self, event: events.Event) -> CommandGenerator[None]:
        if isinstance(event, events.ConnectionClosed) and was_reset(self.context.client, self.conn):
            return self._fail("it reset the connection")
        return super().read_body(event)

    def _fail(self, reason: str) -> CommandGenerator[None]:
        assert self.stream_id
        self.state = self.done
        yield commands.CloseConnection(self.conn)
        yield ReceiveHttp(ResponseProtocolError(self.stream_id, reason, ErrorCode.GENERIC_SERVER_ERROR))
