"""What the proxy would do with one page."""

import re
import time
from collections.abc import Iterator

import httpx
from ada_url import URL

from footpath.doctor import Finding
from proxy.addresses import host_of, origin_pattern, parse_address
from proxy.rewriting import charsets
from proxy.rewriting.codings import CODINGS
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions
from proxy.rewriting.rewriter import Rewriter
from recommender.crawler.fetcher import Answer
from recommender.crawler.responses import is_cacheable
from recommender.settings import Settings
from recommender.site import Site

_ANY_PROXY = "http://proxy.invalid"
_METADATA = re.compile(rb"<(?:link|meta)\b[^<>]*>", re.I)
# An address that is a value, and not a page's text. JSON may escape its slashes.
_BEFORE_HOST = rb"""["'`(=](?:(?:http|ws)s?:)?\\?/\\?/"""
_REMEDY = "Give the site its public address in its own settings, and set --public-url and keep_host."
_OWN_TAG = "add the script tag yourself (docs/production.md)"
_SKIPPED = {
    "charset": ("charset", "The page is in UTF-16, UTF-32 or ISO-2022, so it gets no tracker. Serve it as UTF-8."),
    "AMP": ("markup", "It is an AMP page, which allows no script. Give the address of the ordinary page."),
    "policy": (
        "policy",
        "Its Content-Security-Policy would block the tracker. Allow 'self' or a nonce in script-src, 'self' in "
        "connect-src, and allow-scripts and allow-same-origin in any sandbox.",
    ),
}


def check_page(answer: Answer, public: str) -> Iterator[Finding]:
    """Check a page's compression, markup and caching. `public` is the origin at which visitors see it."""
    compression = _compression(answer.headers)
    yield compression
    if compression.level != "problem":
        yield from _rewriting(answer, public)
    yield _caching(answer.headers)


def _compression(headers: httpx.Headers) -> Finding:
    coding = headers.get("content-encoding", "").strip().lower() or "identity"
    if coding not in CODINGS:
        return Finding("compression", "problem", f"Footpath cannot read {coding}. Use gzip, Brotli or zstd.")
    if coding == "identity":
        return Finding("compression", "warning", "The page is not compressed, and will stay so. Turn gzip on.")
    return Finding("compression", "ok", f"It comes in {coding}.")


def _rewriting(answer: Answer, public: str) -> Iterator[Finding]:
    headers, policies = answer.headers, Policies(public)
    for policy in headers.get_list("content-security-policy"):
        policies.add(policy)
    charset = charsets.charset_in(headers["content-type"].encode())
    rewriter = Rewriter(Insertions(public, policies), origin_pattern(public), charset=charset)
    rewritten = rewriter.feed(answer.body) + rewriter.finish()

    problems = []
    if not headers["content-type"].lower().startswith("text/html"):
        problems.append(("markup", f"XHTML is never rewritten. Serve it as text/html, or {_OWN_TAG}."))
    if "no-transform" in headers.get("cache-control", "").lower():
        problems.append(("markup", f"Cache-Control says no-transform, which Footpath obeys. Remove it, or {_OWN_TAG}."))
    if "script" in headers.get("integrity-policy", ""):
        problems.append(("policy", "Its Integrity-Policy would block the panel. Take script out of that header."))
    if rewriter.skipped in _SKIPPED:
        problems.append(_SKIPPED[rewriter.skipped])
    elif rewritten.count(b"<script data-footpath") == answer.body.count(b"<script data-footpath"):
        problems.append(("markup", "The page has no place for the script. Check that it is whole HTML."))
    yield from (Finding(check, "problem", message) for check, message in problems)
    if problems:
        return
    yield Finding("policy", "ok", "Nothing blocks the tracker.")
    if charset or charsets.prefix_length(answer.body, None, complete=True):
        yield Finding("charset", "ok", "It is declared, and Footpath can insert into it.")
    else:
        yield Finding("charset", "warning", "None is declared, so titles may be misread. Name it in Content-Type.")


def _caching(headers: httpx.Headers) -> Finding:
    if not is_cacheable(headers, time.time()):
        found = "It sets a cookie" if "set-cookie" in headers else "Its headers do not allow caching"
        remedy = "If it is the same for everyone, send Cache-Control: public, max-age=60 and no cookie."
        return Finding("caching", "warning", f"{found}, so it is neither prefetched nor kept by nginx. {remedy}")
    control = headers.get("cache-control", "").lower()
    if "max-age" not in control and "s-maxage" not in control and "expires" not in headers:
        return Finding("caching", "warning", "It has no lifetime, so nginx will not keep it. Send a max-age.")
    return Finding("caching", "ok", "It can be prefetched, and kept by a server in front.")


def check_addresses(answer: Answer, site: Site, settings: Settings) -> Finding:
    """Check whether a page still names the origin's own address once the proxy has mapped what it can."""
    if site.public == site.origin:
        return Finding("addresses", "ok", "Visitors use the origin's own address.")
    public = site.public or _ANY_PROXY
    rewriter = Rewriter(
        Insertions(public, Policies(public)), origin_pattern(*site.origins), moved=origin_pattern(site.origin)
    )
    mapped = _METADATA.sub(b"", rewriter.feed(answer.body) + rewriter.finish())
    if not re.search(_BEFORE_HOST + re.escape(host_of(site.origin)) + rb"(?![\w.:@-])", mapped, re.I):
        return Finding("addresses", "ok", f"Nothing in the home page leads past Footpath to {site.origin}.")
    found = f"The page names {site.origin} in scripts, styles or pictures, which Footpath does not rewrite."
    if settings.keep_host and site.public:
        return Finding("addresses", "problem", f"{found} Give the site {site.public} as its address, in its settings.")
    if settings.keep_host:
        return Finding("addresses", "warning", f"{found} Unless it follows Host, its calls miss Footpath. {_REMEDY}")
    if site.public and is_private(site.origin) and not is_private(site.public):
        return Finding("addresses", "problem", f"{found} Visitors cannot reach that address. {_REMEDY}")
    excluded = " Pages under exclude get no such help." if settings.exclude else ""
    return Finding(
        "addresses",
        "warning",
        f"{found} It leads the calls, forms and links of scripts to the proxy.{excluded} Pictures still come from the "
        f"origin, and frames that scripts make, such as WordPress's Customizer, may fail. {_REMEDY}",
    )


def is_private(origin: str) -> bool:
    host = URL(origin).hostname
    if address := parse_address(host):
        return not address.is_global
    return "." not in host or host.endswith((".localhost", ".internal", ".local"))
