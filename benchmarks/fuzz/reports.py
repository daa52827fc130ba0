"""A body of reports is refused, or becomes views that can be stored and read back, of pages that are clean."""

import json

from msgspec import msgpack

from proxy.answers import RefusedError
from proxy.tracking.reports import Sender, SitePages, read_reports, view_of
from recommender.store.views.reported import table_of
from recommender.urls import MAX_PAGE_LENGTH, PathPatterns, UrlRules, clean
from recommender.view import View

VIEW = "0123456789abcdef" * 2
FULL = {"view": VIEW, "url": "/a?page=2", "age_ms": 5, "from": "https://other.test/x", "link": "0a1b2c3d-0"}
FULL |= {"suggested": "next", "cached": True, "back": False, "status": 404, "active_ms": 1.5, "scrolls": 2}
FULL |= {"depth": 50, "copies": 0, "shown": ["next"], "clicks": ["0a1b2c3d-0"], "events": ["Sign up"]}
FULL |= {"targets": ["https://other.test/a.pdf?id=1", "https://site.test/export#download", "mailto:me@site.test"]}
# An input that is not an array is taken as a URL, which gets the fuzzer past the JSON.
SEEDS = [
    json.dumps([FULL]).encode(),
    json.dumps([{"view": VIEW, "url": "//site.test/b", "from": "/a"}, {"view": VIEW, "url": "/"}]).encode(),
    b"https://site.test:443/shop/index.html?product=5&utm_source=x&tag=a+b#/route/index.htm?id=1",
    b"/a;jsessionid=1/(S(abc))/../reset/Ab3dE9fG2hJ4/me@example.org?keep=%C3%A6#!/x",
    b"//site.test/%7Euser/%2e%2e/caf\xc3\xa9?a=1&a=2",
]
WORDS = rb"""
    / // \ \\ . .. /./ /../ %2e %2F %25 % %00 %ff %5C ; ;sid=1 (S(x)) index.html index.htm ? & = + # #/ #!/ @ %40 : ^ |
    http: https:// javascript: site.test xn-- [::1] reset token eyJhbGciOiJI _masked_ _footpath admin keep \u0000 \ud800
    \u00e6 \t \n null true -1 -0 1e308 1e999 18446744073709551616 0.5 [] {} ""
""".split()
WORDS += [b" ", b"\t", b"\0", "²".encode(), "İ".encode(), "\u2028".encode()]
RULES = [UrlRules(), UrlRules(keep_parameters=("keep",), hash_routes=True)]


def check(body):
    if not body.startswith(b"["):
        url = body.decode(errors="replace")
        body = json.dumps([{"view": VIEW, "url": url, "from": url, "targets": [url], "events": [url]}]).encode()
    try:
        reports = read_reports(body)
    except RefusedError as refused:
        str(refused).encode()  # it is sent as JSON
        return
    views = []
    for rules in RULES:
        pages = SitePages({"site.test"}, rules, PathPatterns(["/admin"]))
        found = [view for report in reports if (view := view_of(report, pages, Sender(2**64 - 1), search_terms=True))]
        for page in filter(None, (page for view in found for page in (view.url, view.source))):
            assert page.startswith("/")
            assert not page.startswith(("//", "/\\")), "as a link, it would name another host"
            assert len(page) <= MAX_PAGE_LENGTH
            assert clean(page, rules) == page, f"{page} becomes {clean(page, rules)}"
        views += found
    assert msgpack.decode(msgpack.encode(views), type=list[View]) == views
    if views:
        assert table_of(views)["url"].to_list() == [view.url for view in views]


def checker(_redis_url):
    return check
