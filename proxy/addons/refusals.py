from mitmproxy import http

from proxy.site.state import arrival_of, is_ours

_MOVED_OR_GONE = frozenset({301, 308, 404, 410})
_REFUSALS = _MOVED_OR_GONE | {302, 303, 307, 401, 403}


class Refusals:
    """Asks the crawler to check a suggested page again when the site refuses it to a visitor."""

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response is None or flow.response.status_code not in _REFUSALS:
            return
        arrival = arrival_of(flow)
        if arrival is None or flow.request.method not in ("GET", "HEAD") or is_ours(flow):
            return
        # Behind a login, a refusal says something of the visitor and nothing of the page.
        suggester = arrival.served.suggester
        if flow.response.status_code in _MOVED_OR_GONE or not (suggester and suggester.is_behind_login):
            arrival.served.note_refused(flow.request.path)
