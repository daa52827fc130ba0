import hashlib

import msgspec
import pytest

from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from tests.rigs.origin import Answer, page
from tests.rigs.watched import PAGES, article

LOGIN, RENEWED = {"Cookie": "session=one"}, {"Cookie": "session=two"}
SHUT = {
    "401": Answer(status=401),
    "403": Answer(status=403),
    "404": Answer(status=404),
    "login": Answer(status=302, headers={"Location": "/login"}),
    "another host": Answer(status=302, headers={"Location": "https://sso.invalid/start"}),
    "home": Answer(status=302, headers={"Location": "/"}),
    "form": page("Sign in", body='<form><input type="password"></form>'),
}


class Intranet:
    """Its home page shows strangers no links. `valid` are the cookies that it takes."""

    def __init__(self, origin, shut, open_home=True):
        self.valid, self.shut = {LOGIN["Cookie"]}, shut
        self.server = origin({url: self.guarded(article(url)) for url in PAGES})
        self.server.routes["/"] = self.guarded(page("Home", *PAGES), page("Home") if open_home else None)

    def guarded(self, inside, outside=None):
        return lambda asked: inside if asked.headers["Cookie"] in self.valid else outside or self.shut or inside


@pytest.mark.slow
@pytest.mark.parametrize("open_home", [True, False])
@pytest.mark.parametrize("how", [*SHUT, "fewer links"])
def test_an_expired_login_is_named_and_keeps_the_catalog(origin, crawl, site_store, how, open_home):
    intranet = Intranet(origin, SHUT.get(how), open_home or how in ("home", "fewer links"))
    everything = crawl(intranet.server, crawl_headers=LOGIN)
    assert everything == {"/", *PAGES}
    before, gate = catalog.load(site_store), catalog.gate(site_store)
    intranet.valid = {RENEWED["Cookie"]}
    for _ in range(2):
        with pytest.raises(FootpathError, match=r"login for 127\.0\.0\.1 has expired.*crawl_headers"):
            crawl(intranet.server, crawl_headers=LOGIN)
        assert (catalog.load(site_store), catalog.gate(site_store)) == (before, gate)
        assert "has expired" in catalog.status(site_store).problem
    assert crawl(intranet.server, crawl_headers=RENEWED) == everything
    assert catalog.status(site_store).problem == ""


@pytest.fixture
def watched(site, origin, monkeypatch):
    intranet = Intranet(lambda routes: site.routes.update(routes) or site.server, SHUT["login"])

    def log_in(headers):
        monkeypatch.setattr(site.fetcher, "_login", headers)
        site.restart(crawl_headers=headers)

    log_in(LOGIN)
    site.after(0)
    site.intranet, site.log_in = intranet, log_in
    return site


def test_it_only_checks_now_and_then_until_the_login_works_again(watched, site_store, caplog):
    before = catalog.load(site_store)
    watched.intranet.valid = set()
    watched.after(25)
    status = watched.crawl.report()
    assert ("has expired" in status.problem, status.waiting, status.public) == (True, 0, 6)
    assert watched.after(0) == []
    assert sum(bool(watched.after(0.1)) for _ in range(40)) < 10
    assert caplog.text.count("has expired") == 1
    watched.restart()
    assert "has expired" in watched.crawl.report().problem
    watched.after(0)
    assert catalog.load(site_store) == before

    watched.intranet.valid = {LOGIN["Cookie"]}
    assert set(watched.after(1)) == {"/", *PAGES}
    assert not watched.crawl.report().problem


@pytest.mark.parametrize("refused", ["/a", "/c"])  # the gate, and another page
@pytest.mark.parametrize("how", ["403", "404", "login"])
def test_a_page_that_is_refused_by_itself_is_withdrawn(watched, public, refused, how):
    watched.routes[refused] = SHUT[how]
    watched.after(25)
    assert public() == {"/", *PAGES} - {refused}
    assert not watched.crawl.report().problem


def test_a_sitemap_that_is_refused_withdraws_nothing(watched, site_store, public):
    watched.routes["/far"] = watched.intranet.guarded(article("far"))
    watched.routes["/sitemap.xml"] = watched.intranet.guarded(watched.sitemap({"/far": ""}))
    watched.after(25)
    watched.intranet.valid = set()
    catalog.order_crawl(site_store)
    watched.after(0.01)
    assert "/far" in public() & catalog.listed(site_store).keys()


def test_a_renewed_login_fetches_all_again_and_may_open_less(watched, site_store, public):
    watched.intranet.valid = {RENEWED["Cookie"]}
    watched.routes["/a"] = SHUT["403"]
    watched.log_in(RENEWED)
    assert public() == {"/", *PAGES}
    assert set(watched.after(0)) == {"/", *PAGES}
    assert public() == {"/", *PAGES} - {"/a"}
    assert catalog.gate(site_store) in PAGES[1:]


def test_a_site_that_needs_no_login_may_still_refuse_a_bad_one(origin, crawl, public):
    server = origin({"/": page("Home", "/a"), "/a": page("A")})
    crawl(server, crawl_headers=LOGIN)
    for url, answer in list(server.routes.items()):
        server.routes[url] = lambda asked, answer=answer: SHUT["401"] if asked.headers["Cookie"] else answer
    with pytest.raises(FootpathError, match="has expired"):
        crawl(server, crawl_headers=LOGIN)
    assert public() == {"/", "/a"}


def test_a_catalog_that_a_release_stored_with_the_same_login_is_kept(origin, crawl, site_store):
    server = Intranet(origin, SHUT["401"]).server
    everything = crawl(server, crawl_headers=LOGIN)
    terms = msgspec.json.encode([server.url, Settings().url_rules(), Settings().locale, [("cookie", LOGIN["Cookie"])]])
    released = hashlib.scrypt(terms, salt=Site.at(server.url).name.encode(), n=1 << 14, r=8, p=1, dklen=16).hex()
    site_store.redis.hset(site_store.key("catalog:state"), "terms", released)
    site_store.redis.hdel(site_store.key("catalog:state"), "login")
    server.routes["/robots.txt"] = Answer(status=500)
    assert crawl(server, crawl_headers=LOGIN) == everything
    assert catalog.crawl_order(site_store) == 0
