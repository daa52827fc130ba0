import logging
import re
from urllib.parse import quote

from mitmproxy import http

from proxy.addons.overlay import wants_overlay
from proxy.addresses import naming
from proxy.counters import counts
from proxy.mitm.http1 import connection_close
from proxy.rewriting import charsets, codings
from proxy.rewriting.cache import Replay, page_cache
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions, Suggestions
from proxy.rewriting.page_stream import PageStream
from proxy.rewriting.rewriter import Rewriter
from proxy.site.showing import MISSING, lost_a_parameter, shows_on
from proxy.site.state import Arrival, ServedSite, arrival_of, is_ours
from recommender.sections import labels_in

logger = logging.getLogger(__name__)

_NAVIGATION = "footpath.navigation"
_REVALIDATES = "footpath.revalidates"
# Browsers send Sec-Fetch-Mode only to secure origins. Elsewhere these give a script's request away.
_SCRIPTED = frozenset({b"hx-request", b"x-requested-with", b"x-turbo-request-id", b"turbo-frame", b"x-pjax"})
_BODY_HEADERS = frozenset(
    b"content-length transfer-encoding accept-ranges content-md5 digest content-digest repr-digest".split()
)
_FINISHED_PAGE_HEADERS = frozenset({b"content-length", b"etag", b"last-modified"})
_CACHE_KEY_HEADERS = frozenset(
    b"""content-type content-encoding integrity-policy
    content-security-policy content-security-policy-report-only""".split()
)
_HTML = re.compile(r"text/html\s*(?:[;,]|$)", re.I)
_OUR_ETAG = re.compile(r'W/("[^"]*)-fp([sw])"')


class Pages:
    """Rewrites the pages that visitors navigate to, and leaves every other response alone."""

    def __init__(self) -> None:
        self._cache = page_cache()

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        arrival, request = arrival_of(flow), flow.request
        if arrival is None or is_ours(flow) or _is_excluded(arrival, request.path):
            return
        navigation = flow.metadata[_NAVIGATION] = _is_navigation(request.headers)
        if not navigation:
            return
        if accepted := request.headers.get("accept-encoding"):
            request.headers["accept-encoding"] = codings.narrow(accepted)
        if (tags := request.headers.get("if-none-match")) and _OUR_ETAG.search(tags):
            flow.metadata[_REVALIDATES] = True
            request.headers["if-none-match"] = _OUR_ETAG.sub(_origins_etag, tags)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        arrival, response = arrival_of(flow), flow.response
        if _NAVIGATION not in flow.metadata or arrival is None or response is None:
            return
        headers = response.headers
        if response.status_code == 304:
            if _REVALIDATES in flow.metadata:
                _mark_etag(headers)
                _offer_prefetch(arrival.served, arrival.served.page_of(flow.request.path), headers)
            if _REVALIDATES in flow.metadata or "vary" in headers:  # a 304 replaces the stored Vary
                _vary(headers)
            return
        if not _HTML.match(headers.get("content-type", "")):
            return
        _vary(headers)
        if flow.metadata[_NAVIGATION] and _has_page(flow.request, response):
            self._rewrite(flow, arrival, response)

    def _rewrite(self, flow: http.HTTPFlow, arrival: Arrival, response: http.Response) -> None:
        served, headers = arrival.served, response.headers
        page = served.page_of(flow.request.path)
        coding = codings.CODINGS.get(headers.get("content-encoding", "").strip().lower() or "identity")
        if "no-transform" in headers.get("cache-control", "").lower():
            return served.note_skipped(page, "no-transform")
        if coding is None or headers.get("transfer-encoding", "chunked").lower() != "chunked":
            return served.note_skipped(page, "compression")
        suggestions = _suggestions(arrival, flow.request, page, response.status_code)
        heading = _heading(served, page) if suggestions else ""
        overlay = wants_overlay(flow)

        def fresh() -> PageStream:
            rewriter = Rewriter(
                _insertions(arrival, heading, suggestions, response, overlay),
                own=naming(arrival.origin, *served.site.origins),
                moved=naming(served.site.origin) if arrival.moved else None,
                charset=charsets.charset_in(headers["content-type"].encode(errors="surrogateescape")),
            )
            return PageStream(rewriter, coding(), lambda reason: served.note_skipped(page, reason), flow.kill)

        # Without one of these, the page is being made as it is sent, and the cache could hold a part of it back.
        if any(name.lower() in _FINISHED_PAGE_HEADERS for name, _ in headers.fields):
            shaping = tuple(field for field in headers.fields if field[0].lower() in _CACHE_KEY_HEADERS)
            key = arrival.origin, flow.request.data.path, response.status_code, shaping, heading, suggestions, overlay
            response.stream = Replay(self._cache, key, fresh)
        else:
            response.stream = fresh()
        counts["pages"] += 1
        _reframe(flow.request, response)
        _mark_etag(headers)
        _offer_prefetch(served, page, headers)
        return None


def _is_excluded(arrival: Arrival, path: str) -> bool:
    served = arrival.served
    return bool(served.settings.exclude) and (
        path in served.excluded or (served.page_of(path) or "") in served.excluded
    )


def _is_navigation(headers: http.Headers) -> bool:
    if mode := headers.get("sec-fetch-mode"):
        return bool(mode == "navigate")
    if destination := headers.get("sec-fetch-dest"):
        return bool(destination == "document")
    return not any(name.lower() in _SCRIPTED for name, _ in headers.fields)


def _has_page(request: http.Request, response: http.Response) -> bool:
    status = response.status_code
    return (
        request.method in ("GET", "POST")
        and (status in (200, 201, 202, 203) or status >= 400)
        and response.headers.get("content-length") != "0"
        and not response.headers.get("content-disposition", "").lower().startswith("attachment")
    )


def _insertions(
    arrival: Arrival, heading: str, suggestions: Suggestions, response: http.Response, overlay: bool
) -> Insertions:
    settings, headers = arrival.served.settings, response.headers
    policies = Policies(arrival.origin)
    for policy in headers.get_all("content-security-policy"):
        policies.add(policy)
    for policy in headers.get_all("content-security-policy-report-only"):
        policies.add(policy, enforced=False)
    if "script" in headers.get("integrity-policy", ""):  # it would block the panel's import(), which has no hash
        policies.add("script-src 'none'")
    attributes = (
        (f' data-status="{response.status_code}"' if response.status_code != 200 else "")
        + (' data-panel="off"' if suggestions is None else "")
        + (" data-hash-routes" if settings.hash_routes else "")
    )
    return Insertions(arrival.origin, policies, attributes, heading, suggestions, overlay)


def _heading(served: ServedSite, page: str | None) -> str:
    language = served.suggester.language_on(page) if served.suggester else "en"
    return labels_in(language, served.settings.labels)["next"]


def _suggestions(arrival: Arrival, request: http.Request, page: str | None, status: int) -> Suggestions:
    served = arrival.served
    # The answer to a form, such as a step of a checkout, is not the page that the crawler saw at that address.
    if served.settings.panel == "off" or request.method == "POST":
        return None
    # The page is the same for everyone, so it cannot name what only some may see.
    if (suggester := served.suggester) is None or page is None or suggester.snapshot.gate != "":
        return ()
    is_unsure = status not in MISSING and lost_a_parameter(served, request.path, page)
    if is_unsure or not shows_on(served, request.path, page, status):
        return ()
    try:
        return tuple((item.url, item.title) for item in suggester.plain(page))
    except Exception:
        logger.exception("Could not suggest for %s", page)
        return ()


def _offer_prefetch(served: ServedSite, page: str | None, headers: http.Headers) -> None:
    """Link to the page's prefetch rules. A header works under any Content-Security-Policy, unlike an inline script."""
    suggester = served.suggester
    if served.settings.panel != "off" and page is not None and suggester is not None and suggester.to_prefetch(page):
        headers.add("Speculation-Rules", f'"/_footpath/prefetch?url={quote(page)}"')


def _reframe(request: http.Request, response: http.Response) -> None:
    """Switch to chunks, or to closing the connection, since the new length is not known until the end."""
    headers = response.headers
    closes = connection_close(response.http_version, headers) or (
        "content-length" not in headers and "transfer-encoding" not in headers
    )
    headers.fields = tuple(field for field in headers.fields if field[0].lower() not in _BODY_HEADERS)
    if request.is_http10 or closes:
        headers["Connection"] = "close"
    if not request.is_http10:
        response.http_version = "HTTP/1.1"
        headers["Transfer-Encoding"] = "chunked"


def _mark_etag(headers: http.Headers) -> None:
    """Replace the ETag with a weak one of our own, from which the origin's can be restored."""
    if found := re.fullmatch(r'(W/)?("[^"]*)"', headers.get("etag", "")):
        headers["etag"] = f'W/{found[2]}-fp{"w" if found[1] else "s"}"'


def _origins_etag(ours: re.Match[str]) -> str:
    return f'{"W/" if ours[2] == "w" else ""}{ours[1]}"'


def _vary(headers: http.Headers) -> None:
    """Vary on Sec-Fetch-Mode, so that caches keep the rewritten page for visitors and the plain one for scripts."""
    vary = headers.get("vary", "")
    if vary != "*" and "sec-fetch-mode" not in vary.lower():
        headers["Vary"] = f"{vary}, Sec-Fetch-Mode" if vary else "Sec-Fetch-Mode"
