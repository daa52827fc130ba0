"""What a crawl makes of a site that changes. The clock is moved by hand, and the crawl stepped until it rests."""

import itertools
import time

import pytest

from recommender.catalog import reader
from recommender.store import catalog
from tests.rigs.origin import Answer, page
from tests.rigs.watched import PAGES, article


@pytest.mark.parametrize("later", ["<p>We meet in room 6.</p>", "", "<p>We meet in room 5. Bring boots.</p>"])
def test_an_edit_a_removal_and_an_addition_are_changes_even_beside_noise(site, later):
    words = ("".join(letters) for letters in itertools.product("abcdefg", repeat=4))
    site.routes["/a"] = lambda _: article("/a", f"<p>We meet in room 5.</p><p>Think of {next(words)}.</p>")
    site.after(0)
    site.after(25)
    assert site.having("changed") == site.having("appeared") == set()
    site.routes["/a"] = lambda _: article("/a", f"{later}<p>Think of {next(words)}.</p>")
    site.after(25)
    assert site.having("changed") == {"/a"}


def test_rotating_text_and_todays_date_are_no_change(site):
    turns = itertools.cycle(["Owls hunt at night.", "Bats do too.", "Larks do not."])
    site.routes["/a"] = lambda _: article("/a", f"<p>{next(turns)}</p>")
    site.routes["/b"] = lambda _: article("/b", time.strftime("<p>%A %d %B %Y</p>", time.gmtime(time.time())))
    for hours in (0, 25, 25, 100, 25):
        site.after(hours)
    assert site.having("changed") == set()


def test_a_change_of_the_template_is_none_even_for_the_first_page_that_shows_it(site, site_store):
    site.after(0)
    for notice in ("<p>We are closed on Monday.</p>", "<p>We are closed on Friday.</p>", ""):
        site.routes.update({url: article(url, notice) for url in PAGES})
        catalog.request_check(site_store, "/a")
        assert site.after(0.1)[0] == "/a"
        site.after(25)
        assert site.having("changed") == set()


@pytest.fixture
def upgraded(site, site_store, monkeypatch):
    """A site with ETags, crawled by a release whose reader found one more sentence of its own in each page."""

    def serve(url, more=""):
        html = article(url, more)
        headers = {"ETag": f'"{hash(html)}"'}
        site.routes[url] = lambda asked: (
            Answer(status=304) if asked.headers["If-None-Match"] == headers["ETag"] else Answer(html, 200, headers)
        )

    def released(document):
        return (found := sentences(document)) | {f"the comments on {found}": ""}

    sentences, site.serve = reader.main_text.sentences, serve
    for url in PAGES:
        serve(url)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "VERSION", 0)  # which is stored as no version at all
        patch.setattr(reader.main_text, "sentences", released)
        site.after(0)
    site.restart()
    assert site.having("public") == {"/", *PAGES}
    return site


def test_a_new_reader_reads_all_at_once_makes_no_news_and_still_finds_the_next_edit(upgraded):
    assert sorted(upgraded.after(0)) == ["/", *PAGES]
    assert upgraded.after(1) == []
    assert upgraded.having("changed") == upgraded.having("appeared") == set()
    upgraded.serve("/a", "<p>We have moved.</p>")
    upgraded.after(25)
    assert upgraded.having("changed") == {"/a"}


def test_a_page_that_is_away_during_an_upgrade_is_no_news_on_its_return(upgraded):
    upgraded.routes["/a"] = Answer(status=403)
    upgraded.after(25)
    upgraded.serve("/a")
    upgraded.after(25)
    assert (upgraded.having("changed"), upgraded.having("public")) == (set(), {"/", *PAGES})


def test_only_pages_that_the_new_reader_has_read_can_show_a_change_of_the_template(upgraded, site_store):
    upgraded.routes["/b"] = upgraded.routes["/c"] = Answer(status=500)
    upgraded.after(0.1)
    for url in ("/a", "/d", "/e"):
        upgraded.serve(url, "<p>We are closed on Monday.</p>")
    catalog.request_check(site_store, "/a")
    assert set(upgraded.after(0.1)) - {"/b", "/c"} == {"/a", "/d", "/e"}
    assert upgraded.having("changed") == set()


def test_a_single_pass_leaves_its_suspicion_for_the_next(origin, crawl, site_store):
    server = origin({"/": article("/")})
    crawl(server)
    server.routes["/"] = article("/", "<p>We have moved.</p>")
    for _ in range(3):
        assert not catalog.load(site_store)["/"].changed
        crawl(server)
    assert catalog.load(site_store)["/"].changed


def test_pages_that_change_or_matter_are_revisited_sooner_and_then_less_and_less(site):
    site.view("/b")
    site.after(0)
    assert site.after(2) == []
    assert set(site.after(2)) == {"/", "/b"}
    site.routes["/a"] = article("/a", "<p>We have moved.</p>")
    site.after(21)
    visits = [hour for hour in range(24) if "/a" in site.after(1.01)]
    gaps = [later - earlier for earlier, later in itertools.pairwise(visits)]
    assert visits[0] == 0
    assert 4 <= len(visits) <= 8
    assert gaps == sorted(gaps)


def test_an_order_to_crawl_fetches_everything_once_even_across_a_restart(site, site_store):
    site.after(0)
    for restart in (lambda: None, site.restart):
        catalog.order_crawl(site_store)
        restart()
        assert sorted(site.after(0.01)) == ["/", *PAGES]
        assert {"/robots.txt", "/sitemap.xml"} <= set(site.server.paths())
        site.restart()
        assert site.after(0.01) == []


def test_only_pages_that_the_site_gains_are_new(site, site_store):
    site.routes["/"] = page("Home", *PAGES, "/announced", "/broken")
    site.routes["/broken"] = Answer(status=500)
    site.after(0)
    old = '<meta property="article:published_time" content="2001-01-01">'
    site.routes |= {
        "/": page("Home", *PAGES[:-1], "/announced", "/broken", "/new", "/old", "/moved"),
        "/new": page("New", "/new/part"),
        "/old": article("/old", head=old),
        "/moved": site.routes["/e"],
        **{url: article(url) for url in ("/announced", "/new/part", "/behind")},
    }
    site.restart()
    site.after(25)
    site.routes["/broken"] = page("Mended", "/behind")
    site.after(1)
    pages = catalog.load(site_store)
    assert {url for url in pages if pages[url].appeared > 1e9} == {"/announced", "/new", "/new/part"}
    assert pages["/behind"].public
    assert pages["/moved"].public


def test_a_page_that_a_sitemap_gains_is_new(site):
    def listing(*paths):
        return Answer("\n".join(site.server.url + path for path in paths), headers={"Content-Type": "text/plain"})

    site.routes |= {"/sitemap.xml": listing("/x"), "/x": article("/x"), "/y": article("/y")}
    site.after(0)
    site.routes["/sitemap.xml"] = listing("/x", "/y")
    site.after(25)
    assert site.having("appeared") == {"/y"}


def test_a_page_found_by_a_check_while_the_first_crawl_is_under_way_is_not_new(site, site_store):
    while "/a" not in site.server.paths():
        site.crawl.step()
    site.routes |= {"/": page("Home", *PAGES, "/deep"), "/e": page("E", "/deep"), "/deep": article("/deep")}
    catalog.request_check(site_store, "/")
    assert "/deep" in site.after(0)
    assert site.having("appeared") == set()


def test_withdrawn_pages_are_listed_until_they_return(site, site_store):
    site.routes |= {"/a": page("A", "/a/only"), "/a/only": article("only"), "/e": Answer(status=404)}
    site.after(0)
    assert (catalog.withdrawn(site_store), catalog.withdrawals(site_store)) == (set(), 0)
    before, site.routes["/a"] = site.routes["/a"], Answer(status=403)
    site.after(25)
    assert catalog.withdrawn(site_store) == {"/a", "/a/only"}
    site.routes["/a"] = before
    site.after(25)
    assert catalog.withdrawn(site_store) == site.having("changed") == site.having("appeared") == set()


def test_caching_headers_are_followed_also_when_the_page_is_unchanged(site):
    headers = {"ETag": '"1"', "Cache-Control": "max-age=60"}
    site.routes["/a"] = lambda asked: (
        Answer(status=304, headers=headers) if asked.headers["If-None-Match"] else Answer(article("/a"), 200, headers)
    )
    site.after(0)
    assert site.after(25).count("/a") == 1
    assert site.having("cacheable") == {"/a"}
    headers["Cache-Control"] = "no-store"
    site.after(25)
    assert site.having("cacheable") == set()
