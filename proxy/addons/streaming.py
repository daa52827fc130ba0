from mitmproxy import http, tcp

from proxy.site.state import arrival_of, is_ours


class Streaming:
    """Streams every body in constant memory. mitmproxy would buffer them all."""

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        flow.request.stream = flow.response is None and not (is_ours(flow) and arrival_of(flow))

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        assert flow.response
        flow.response.stream = True

    def tcp_message(self, flow: tcp.TCPFlow) -> None:
        # With the websocket option off, a WebSocket is relayed as plain bytes.
        flow.messages.clear()
