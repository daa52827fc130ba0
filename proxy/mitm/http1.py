"""mitmproxy's HTTP/1 connections, made as strict with clients as a server and as lenient with origins as a browser.

mitmproxy offers no way to choose the origin's side, so importing this module replaces some of its functions.
"""

import re
from typing import Any

import h11
from mitmproxy import http
from mitmproxy.net.http import http1
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http import _http1

from proxy import answers

MAX_HEAD = 64 << 10
_MAX_AHEAD = 1 << 20
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_BLANK_LINE = re.compile(rb"\r?\n")
_BLANK_OR_INTERIM = re.compile(rb"\r?\n|HTTP/1\.[01] 1(?!01)\d\d")
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~\w-]+)[ \t]*:(.*)", re.S)


class ClientSide(_http1.Http1Server):
    """mitmproxy would collect a request's head, or what is sent ahead of its turn, without limit."""

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        _skip(self, _BLANK_LINE)
        if len(self.buf) > MAX_HEAD and not _END_OF_HEAD.search(self.buf._data, 0, MAX_HEAD):
            yield commands.SendData(self.conn, _error_page(431, f"its head is over {MAX_HEAD} bytes"))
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


def _skip(connection: _http1.Http1Connection, unwanted: re.Pattern[bytes]) -> None:
    while unwanted.match(connection.buf._data) and connection.buf.maybe_extract_lines() is not None:
        pass


def _error_page(status_code: int, message: str = "") -> bytes:
    """mitmproxy's own would tell visitors about the origin and our software."""
    if status_code == 502:
        response = answers.origin_failed(timed_out=False)
    else:
        response = answers.refusal(status_code, f"The request was refused: {message.partition('Disable')[0]}")
    response.headers["Connection"] = "close"
    return bytes(http1.assemble_response(response))


def _read_final_headers(self: _http1.Http1Client, event: events.ConnectionEvent) -> CommandGenerator[None]:
    """mitmproxy would take `103 Early Hints` for the answer, and drop the page that follows."""
    _skip(self, _BLANK_OR_INTERIM)
    return _read_headers(self, event)


def _read_tidied_head(lines: list[bytes]) -> http.Response:
    """Read what a browser would, and leave one way to tell where the body ends."""
    fields: list[list[bytes]] = []
    for line in lines[1:]:
        if found := _FIELD.fullmatch(line):
            fields.append([found[1], found[2].strip()])
        elif line.startswith((b" ", b"\t")) and fields:
            fields[-1][1] += b" " + line.strip()
    response = _read_response_head(lines[:1])
    headers = response.headers = http.Headers([(name, value) for name, value in fields])
    names = [name.lower() for name, _ in fields]
    if b"transfer-encoding" in names:
        headers.pop("content-length", None)
        headers.pop("trailer", None)
        if response.status_code in (204, 304):
            del headers["transfer-encoding"]
    elif names.count(b"content-length") > 1 and len(lengths := set(headers.get_all("content-length"))) == 1:
        headers["content-length"] = lengths.pop()
    return response


class _ChunksWithoutTrailers(_http1.ChunkedReader):
    """mitmproxy cannot pass trailers on over HTTP/1, and crashes at them."""

    def __call__(self, buffer: Any) -> h11.Data | h11.EndOfMessage | None:
        event = super().__call__(buffer)
        return h11.EndOfMessage() if isinstance(event, h11.EndOfMessage) else event


def _get_header(self: http.Headers, key: str | bytes, default: Any = None) -> Any:
    """The same answer as mitmproxy's, without its layers of calls. Each request asks dozens of times."""
    name = (key.encode() if isinstance(key, str) else key).lower()
    values = [value for field, value in self.fields if field.lower() == name]
    return b", ".join(values).decode(errors="surrogateescape") if values else default


def _has_header(self: http.Headers, key: str | bytes) -> bool:
    name = (key.encode() if isinstance(key, str) else key).lower()
    return name in [field.lower() for field, _ in self.fields]


http.Headers.get = _get_header  # type: ignore[method-assign, assignment]
http.Headers.__contains__ = _has_header  # type: ignore[method-assign, assignment]
_read_headers, _read_response_head = _http1.Http1Client.read_headers, http1.read_response_head
_http1.Http1Client.read_headers = _read_final_headers  # type: ignore[method-assign]
_http1.ChunkedReader = _ChunksWithoutTrailers  # type: ignore[misc]
_http1.make_error_response = _error_page
http1.read_response_head = _read_tidied_head
