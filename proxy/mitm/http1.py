"""mitmproxy's HTTP/1 connections, made as strict with clients as a server and as lenient with origins as a browser."""

import html
import re
from typing import Any

import h11
from mitmproxy.net.http.http1 import assemble_response, connection_close
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http import HttpEvent, ResponseProtocolError, _http1

from proxy import answers

__all__ = ["ClientSide", "OriginSide", "connection_close"]

MAX_HEAD = 64 << 10
_MAX_AHEAD = 1 << 20
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_BLANK_LINE = re.compile(rb"\r?\n")
_BLANK_OR_INTERIM = re.compile(rb"\r?\n|HTTP/1\.[01] 1(?!01)\d\d")
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~\w-]+)[ \t]*:(.*)", re.S)
_STOCK_ERROR = re.compile(rb"HTTP/1\.1 (\d+).*<p>(.*?)(?:Disable the |</p>)", re.S)


class _ChunksWithoutTrailers(_http1.ChunkedReader):
    def __call__(self, buffer: Any) -> h11.Data | h11.EndOfMessage | None:
        event = super().__call__(buffer)
        return h11.EndOfMessage() if isinstance(event, h11.EndOfMessage) else event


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
        if len(self.buf) > MAX_HEAD and not _END_OF_HEAD.search(self.buf._data, 0, MAX_HEAD):
            yield commands.SendData(self.conn, _error_page(431, f"its head is over {MAX_HEAD} bytes"))
            self.state = self._drop
        else:
            yield from _with_our_error_pages(super().read_headers(event))

    def send(self, event: HttpEvent) -> CommandGenerator[None]:
        sending = super().send(event)
        return _with_our_error_pages(sending) if isinstance(event, ResponseProtocolError) else sending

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
    """Repairs a response's head before mitmproxy parses it."""

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        # mitmproxy would take `103 Early Hints` for the answer, and drop the page that follows.
        self._skip(_BLANK_OR_INTERIM)
        if lines := self.buf.maybe_extract_lines():
            self.buf._data[:0] = _repaired(lines)
        return super().read_headers(event)


def _repaired(lines: list[bytearray]) -> bytes:
    """Keep the fields that a browser would read, and leave one way to tell where the body ends."""
    fields: list[list[bytes]] = []
    for line in lines[1:]:
        if found := _FIELD.fullmatch(line):
            fields.append([found[1], found[2].strip()])
        elif line.startswith((b" ", b"\t")) and fields:
            fields[-1][1] += b" " + line.strip()
    names, dropped = [name.lower() for name, _ in fields], []
    if b"transfer-encoding" in names:
        dropped = [b"content-length", b"trailer"]
        if lines[0].split()[1:2] in ([b"204"], [b"304"]):
            dropped.append(b"transfer-encoding")
    elif names.count(b"content-length") > 1:
        lengths = {bytes(value) for name, value in fields if name.lower() == b"content-length"}
        fields = [field for field in fields if field[0].lower() != b"content-length"]
        fields += [[b"Content-Length", length] for length in lengths]  # mitmproxy refuses two that differ
    kept = [b": ".join(field) for field in fields if field[0].lower() not in dropped]
    return b"\r\n".join([lines[0], *kept, b"\r\n"])
