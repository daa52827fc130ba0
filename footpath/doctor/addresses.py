"""Whether a page still names the origin's own address once the proxy has mapped what it can."""

import re

from ada_url import URL

from footpath.doctor import Finding
from proxy.addresses import host_of, naming, parse_address
from proxy.rewriting.csp import Policies
from proxy.rewriting.insertions import Insertions
from proxy.rewriting.rewriter import Rewriter
from recommender.crawler.fetcher import Answer
from recommender.settings import Settings
from recommender.site import Site

_ANY_PROXY = "http://proxy.invalid"
_METADATA = re.compile(rb"<(?:link|meta)\b[^<>]*>", re.I)
# An address that is a value, and not a page's text. JSON may escape its slashes.
_BEFORE_HOST = rb"""["'`(=](?:(?:http|ws)s?:)?\\?/\\?/"""
_REMEDY = "Give the site its public address in its own settings, and set --public-url and keep_host."


def check_addresses(answer: Answer, site: Site, settings: Settings) -> Finding:
    if site.public == site.origin:
        return Finding("addresses", "ok", "Visitors use the origin's own address.")
    public = site.public or _ANY_PROXY
    rewriter = Rewriter(Insertions(public, Policies(public)), naming(*site.origins), moved=naming(site.origin))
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
