"""One request and its response: the server behaviour that mitmproxy's hooks cannot provide."""

import functools
import time
from email.utils import formatdate

from mitmproxy import http
from mitmproxy.flow import Error
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http import (
    HTTPMode,
    HttpStream,
    RequestData,
    RequestEndOfMessage,
    RequestHeaders,
    RequestProtocolError,
    ResponseData,
    ResponseEndOfMessage,
    ResponseHeaders,
    ResponseProtocolError,
    SendHttp,
)
from mitmproxy.proxy.layers.http._events import ErrorCode

from proxy import answers
from proxy.counters import counts
from proxy.mitm import heads
from proxy.mitm.connections import transport_of

# A request that we answer ourselves is read whole. Any other is streamed.
MAX_OWN_BODY = 64 << 10
_MAX_DISCARDED = 32 << 20

DIRECT = "footpath.direct"  # flow metadata: the request was meant for this server, not for a proxy
TIMED_OUT = "footpath.timed_out"  # flow metadata: the origin did not answer in time


def origin_failure(flow: http.HTTPFlow) -> str | None:
    """Why a failed flow got no answer from the origin, or None if the client left first."""
    message = flow.error.msg if flow.error else ""
    if flow.response or message in ("Client disconnected.", Error.KILLED_MESSAGE) or not flow.request.timestamp_end:
        return None
    # After ": b", mitmproxy quotes the origin's bytes, which do not belong in a log.
    return "no answer in time" if TIMED_OUT in flow.metadata else message.partition(": b")[0]


class Exchange(HttpStream):
    """Frames each message for its own hop, limits bodies, lets an upload be refused, and retries a stale connection."""

    _discarded = 0

    def check_invalid(self, request: bool) -> CommandGenerator[bool]:
        if request:  # the last moment at which the request line is as it was sent
            sent = self.flow.request
            self.flow.metadata[DIRECT] = self.mode is HTTPMode.regular and not sent.authority
            sent.headers.fields = tuple(heads.request_fields(sent.headers.fields, is_http10=sent.is_http10))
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

    def start_request_stream(self) -> CommandGenerator[None]:
        # Until the origin is connected, an upload would pile up in memory.
        transport = transport_of(self.context.client)
        transport.pause_reading()
        yield from super().start_request_stream()
        transport.resume_reading()

    def start_response_stream(self) -> CommandGenerator[None]:
        response = self.flow.response
        assert response
        if response.status_code == 304:  # an addon has found that the client has the body that is on its way
            return self._send_without_body()
        headers = response.headers
        if self._refuses_upload():
            headers["Connection"] = "close"
        if self.flow.request.is_http10:
            headers.pop("transfer-encoding", None)
        elif "content-length" not in headers and "transfer-encoding" not in headers:
            # If the end of the connection ended the body, one that broke off would look whole.
            headers["Transfer-Encoding"] = "chunked"
        self._complete_head()
        return super().start_response_stream()

    def _send_without_body(self) -> CommandGenerator[None]:
        assert self.flow.response
        yield SendHttp(RequestProtocolError(self.stream_id, "", ErrorCode.CANCEL), self.context.server)
        for name in ("content-length", "transfer-encoding"):
            self.flow.response.headers.pop(name, None)
        yield from self.send_response()
        self.server_state = self.state_errored  # which ignores what had already arrived

    def _complete_head(self) -> None:
        assert self.flow.response
        headers = self.flow.response.headers
        if "date" not in headers:
            headers.fields += ((b"Date", _date(int(time.time()))),)
        if self.flow.request.is_http10:
            headers["Connection"] = "close"

    def send_response(self, already_streamed: bool = False) -> CommandGenerator[None]:
        assert self.flow.response
        if not already_streamed:
            self._complete_head()
            if self.flow.request.method == "HEAD":
                self.flow.response.raw_content = b""
        refused = self._refuses_upload()
        yield from super().send_response(already_streamed)
        if refused and self.client_state == self.state_stream_request_body:
            # mitmproxy would end the answer only when the upload has ended.
            self.client_state, self.server_state = self._discard, self.state_errored
            yield SendHttp(ResponseEndOfMessage(self.stream_id), self.context.client)
            yield SendHttp(RequestProtocolError(self.stream_id, "", ErrorCode.CANCEL), self.context.server)

    def _refuses_upload(self) -> bool:
        assert self.flow.response
        return self.client_state == self.state_stream_request_body and self.flow.response.status_code >= 300

    def handle_protocol_error(self, event: RequestProtocolError | ResponseProtocolError) -> CommandGenerator[None]:
        if isinstance(event, ResponseProtocolError):
            if self.client_state == self._discard:
                return None  # the client has its answer
            if self.flow.response is None and self._was_stale(event):
                request = self.flow.request
                if request.method in ("GET", "HEAD") and request.raw_content == b"":
                    return (yield from self._retry())
                # Only the client knows whether this may be sent twice. It sees what it would see without us.
                return (yield from self._hang_up())
            if self.flow.response is None and self.client_state != self.state_errored:
                counts["origin_failures"] += 1
                yield from self._send(answers.origin_failed(timed_out=TIMED_OUT in self.flow.metadata))
        return (yield from super().handle_protocol_error(event))

    def _was_stale(self, event: ResponseProtocolError) -> bool:
        """Whether the origin closed an idle connection just as we used it again."""
        opened = self.context.server.timestamp_start or float("inf")
        return (
            event.message == "server closed connection"
            and opened < self.flow.request.timestamp_start
            and TIMED_OUT not in self.flow.metadata
        )

    def _retry(self) -> CommandGenerator[None]:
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
        yield commands.CloseConnection(self.context.client)


@functools.lru_cache(1)
def _date(second: int) -> bytes:
    return formatdate(second, usegmt=True).encode()
