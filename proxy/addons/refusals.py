from mitmproxy import http

from proxy.site.state import arrival_of, is_ours

_REFUSALS = frozenset({301, 302, 303, 307, 308, 401, 403, 404, 410})


class Refusals:
    """Asks the crawler to check a suggested page again when the site refuses it to a visitor."""

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response is None or flow.response.status_code not in _REFUSALS:
            return
        arrival = arrival_of(flow)
        if arrival is not None and flow.request.method in ("GET", "HEAD") and not is_ours(flow):
            arrival.served.note_refused(flow.request.path)
