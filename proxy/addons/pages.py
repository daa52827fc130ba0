import functools
import logging
import re
from urllib.parse import quote

from mitmproxy import http

from proxy.addresses import host_of, origin_pattern
from proxy.counters import counts
from proxy.rewriting import charsets, codings, validators
from proxy.rewriting.cache import Replay, page_cache
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions, Suggestions
from proxy.rewriting.memo import Memo, MemoRewriter
from proxy.rewriting.page_stream import PageStream
from proxy.rewriting.purpose import Purpose, purpose_of
from proxy.site.showing import MISSING, lost_a_parameter, shows_on
from proxy.site.state import Arrival, ServedSite, arrival_of, is_ours
from recommender.masking.pages import masked
from recommender.sections import labels_in
from recommender.store.overlays import FLAG

logger = logging.getLogger(__name__)

_PURPOSE = "footpath.purpose"
_COPY = "footpath.copy"
_BODY_HEADERS = frozenset(
    b"content-length transfer-encoding accept-ranges content-md5 digest content-digest repr-digest".split()
)
_CACHE_KEY_HEADERS = frozenset(
    b"""content-type content-encoding integrity-policy
    content-security-policy content-security-policy-report-only""".split()
)
_HTML = re.compile(r"text/html\s*(?:[;,]|$)", re.I)


class Pages:
    """Rewrites the pages that visitors navigate to, and leaves every other response alone."""

    def __init__(self) -> None:
        self._cache = page_cache()
        self._memo = Memo()

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        arrival, request = arrival_of(flow), flow.request
        if arrival is None or is_ours(flow) or _is_excluded(arrival, request.path):
            return
        headers = request.headers
        purpose = flow.metadata[_PURPOSE] = purpose_of(headers)
        if purpose.is_page and (accepted := headers.get("accept-encoding")):
            headers["accept-encoding"] = codings.narrow(accepted)
        if request.method in ("GET", "HEAD") and (copy := validators.cached_copy(headers)):
            flow.metadata[_COPY] = copy
            copy.translate(headers, wants_page=purpose.is_page, runs_scripts=purpose.is_browser)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        arrival, response = arrival_of(flow), flow.response
        if _PURPOSE not in flow.metadata or arrival is None or response is None:
            return
        headers = response.headers
        purpose: Purpose = flow.metadata[_PURPOSE]
        copy: validators.CachedCopy | None = flow.metadata.get(_COPY)
        if response.status_code == 304:
            confirms_ours = copy is not None and copy.tag is not None and purpose.is_page
            if copy and confirms_ours:
                copy.confirm(headers, _policies(arrival, headers, _side(arrival, headers)).nonce())
                _offer_prefetch(arrival.served, arrival.served.page_of(flow.request.path), headers)
            if confirms_ours or "vary" in headers:  # a 304 replaces the stored Vary
                _vary(headers, purpose)
            return
        if _HTML.match(headers.get("content-type", "")):
            _vary(headers, purpose)
            if purpose.is_page and _has_page(flow.request, response):
                self._rewrite(flow, arrival, response)
        if copy and response.status_code == 200 and not callable(response.stream) and copy.is_current(headers):
            response.status_code, response.reason = 304, "Not Modified"

    def _rewrite(self, flow: http.HTTPFlow, arrival: Arrival, response: http.Response) -> None:
        served, headers = arrival.served, response.headers
        page = served.page_of(flow.request.path)
        coding = codings.CODINGS.get(headers.get("content-encoding", "").strip().lower() or "identity")
        if "no-transform" in headers.get("cache-control", "").lower():
            return served.note_skipped(page, "no-transform")
        if coding is None or headers.get("transfer-encoding", "chunked").lower() != "chunked":
            return served.note_skipped(page, "compression")
        suggestions = _suggestions(arrival, flow.request, page, response.status_code)
        heading = _heading(served, served.suggester.language_on(page)) if suggestions and served.suggester else ""
        overlay = FLAG in flow.metadata
        side = "" if overlay else _side(arrival, headers)

        def note_skipped(reason: str) -> None:
            if side and reason == "policy":
                served.has_meta_policy = True
            else:
                served.note_skipped(page, reason)

        def fresh() -> PageStream:
            rewriter = MemoRewriter(
                self._memo,
                _insertions(arrival, heading, suggestions, response, overlay, side),
                own=origin_pattern(arrival.origin, *served.site.origins),
                moved=origin_pattern(served.site.origin) if arrival.moved else None,
                charset=charsets.charset_in(headers["content-type"].encode(errors="surrogateescape")),
            )
            return PageStream(rewriter, coding(), note_skipped, flow.kill)

        # Without one of these, the page is being made as it is sent, and each part must go on at once.
        is_finished = any(name in headers for name in ("content-length", "etag", "last-modified"))
        key_headers = tuple([field for field in headers.fields if field[0].lower() in _CACHE_KEY_HEADERS])
        key = arrival.origin, flow.request.data.path, response.status_code, key_headers, heading, suggestions, overlay
        response.stream = Replay(self._cache, (*key, side), fresh, may_buffer=is_finished)
        counts["pages"] += 1
        forwarded = (field for field in headers.fields if field[0].lower() not in _BODY_HEADERS)
        headers.fields = (*forwarded, (b"Transfer-Encoding", b"chunked"))  # the new length is not known until the end
        validators.mark(headers, _policies(arrival, headers, side).nonce())
        if served.site.is_guest and not side:
            headers["Cache-Control"] = "no-store"  # a copy would report to the real site once the proxy has gone
        _offer_prefetch(served, page, headers)
        return None


def _is_excluded(arrival: Arrival, path: str) -> bool:
    served = arrival.served
    return bool(served.settings.exclude or served.site.is_guest) and (
        path in served.excluded or (served.cleaned(path) or "") in served.excluded
    )


def _has_page(request: http.Request, response: http.Response) -> bool:
    status = response.status_code
    return (
        request.method in ("GET", "POST")
        and (status in (200, 201, 202, 203) or status >= 400)
        and response.headers.get("content-length") != "0"
        and not response.headers.get("content-disposition", "").lower().startswith("attachment")
    )


def _side(arrival: Arrival, headers: http.Headers) -> str:
    """In forward mode, the address at which the page is to reach Footpath, or "" if its policy allows only its own."""
    served = arrival.served
    is_usable = served.site.is_guest and not served.has_meta_policy
    return arrival.side if is_usable and _policies(arrival, headers, arrival.side).is_quiet() else ""


def _policies(arrival: Arrival, headers: http.Headers, side: str) -> Policies:
    policies = Policies(side or arrival.origin, is_self=not side)
    for name, value in headers.fields:
        match name.lower():
            case b"content-security-policy":
                policies.add(value.decode("latin-1"))
            case b"content-security-policy-report-only":
                policies.add(value.decode("latin-1"), enforced=False)
            case b"integrity-policy" if b"script" in value:  # it would block the panel's import(), which has no hash
                policies.add("script-src 'none'")
    return policies


def _insertions(
    arrival: Arrival, heading: str, suggestions: Suggestions, response: http.Response, overlay: bool, side: str
) -> Insertions:
    settings, policies = arrival.served.settings, _policies(arrival, response.headers, side)
    attributes = (
        (f' data-status="{response.status_code}"' if response.status_code != 200 else "")
        + (' data-panel="off"' if suggestions is None else "")
        + (" data-hash-routes" if settings.hash_routes else "")
    )
    # With keep_host the site knows its public address, so its scripts have no reason to call another.
    rerouted = host_of(arrival.served.site.origin) if arrival.moved and not settings.keep_host else b""
    return Insertions(arrival.origin, policies, attributes, heading, suggestions, overlay, rerouted, side)


@functools.lru_cache(256)
def _heading(served: ServedSite, language: str) -> str:
    return labels_in(language, served.settings.labels)["next"]


def _suggestions(arrival: Arrival, request: http.Request, page: str | None, status: int) -> Suggestions:
    served = arrival.served
    # The answer to a form, such as a step of a checkout, is not the page that the crawler saw at that address.
    if served.settings.panel == "off" or request.method == "POST":
        return None
    # The page is the same for everyone, so it cannot name what only some may see.
    if (suggester := served.suggester) is None or page is None or suggester.is_behind_login or served.is_shared:
        return ()
    is_unsure = status not in MISSING and lost_a_parameter(served, request.path, page)
    if is_unsure or not shows_on(served, request.path, page, status):
        return ()
    try:
        return tuple((item.url, item.title) for item in suggester.plain(page))
    except Exception:
        logger.exception("Could not suggest for %s", masked(page, served.settings.url_rules()))
        return ()


def _offer_prefetch(served: ServedSite, page: str | None, headers: http.Headers) -> None:
    """Link to the page's prefetch rules. A header works under any Content-Security-Policy, unlike an inline script."""
    suggester = served.suggester
    if served.settings.panel != "off" and page is not None and suggester is not None and suggester.to_prefetch(page):
        headers.add("Speculation-Rules", f'"/_footpath/prefetch?url={quote(page)}"')


def _vary(headers: http.Headers, purpose: Purpose) -> None:
    """Have caches keep the rewritten page for visitors, and the plain one for scripts."""
    vary = headers.get("vary", "")
    named = {name.strip() for name in vary.lower().split(",")}
    if "*" not in named:
        missing = [name for name in purpose.vary_on if name.lower() not in named]
        headers["Vary"] = ", ".join([vary, *missing] if vary else missing)
