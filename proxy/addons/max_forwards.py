from mitmproxy import http

from proxy import answers


class MaxForwards:
    """Counts Max-Forwards down, and answers in the origin's place at zero (RFC 9110, section 7.6.2)."""

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if request.data.method not in (b"OPTIONS", b"TRACE") or flow.response is not None:
            return
        written = request.headers.get("max-forwards", "")[:9]
        if not written.isdecimal():
            return
        if left := int(written):
            request.headers["max-forwards"] = str(left - 1)
        else:
            flow.response = answers.done() if request.method == "OPTIONS" else answers.refusal(501, "TRACE is off.")
