from mitmproxy import http

from proxy.site.state import arrival_of, is_ours
from recommender.store.overlays import FLAG

_ENDINGS = (f"?{FLAG}".encode(), f"&{FLAG}".encode())
_CACHING = ("etag", "last-modified", "expires", "surrogate-control", "cdn-cache-control")


class OverlayFlag:
    """Takes the overlay's flag out of a request, so that the origin sees the page's own address.

    The flag is no secret and shows nothing by itself: the clicks need a grant. It must come before Pages.
    """

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if request.data.path.endswith(_ENDINGS) and arrival_of(flow) and not is_ours(flow):
            flow.metadata[FLAG] = True
            request.data.path = request.data.path[: -len(_ENDINGS[0])]

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if FLAG not in flow.metadata or flow.response is None or (arrival := arrival_of(flow)) is None:
            return
        headers = flow.response.headers
        for name in _CACHING:
            headers.pop(name, None)
        untouchable = "no-transform" in headers.get("cache-control", "").lower()
        headers["Cache-Control"] = "private, no-store, no-transform" if untouchable else "private, no-store"
        # Across a redirect within the site, too, the operator's look must not count as a view.
        target, mark, fragment = headers.get("location", "").partition("#")
        if target and ("//" not in target.partition("?")[0] or target.startswith(arrival.origin + "/")):
            headers["location"] = f"{target}{'&' if '?' in target else '?'}{FLAG}{mark}{fragment}"
