import itertools
import time

import pytest

from recommender.store import catalog
from recommender.store.views import imports, log
from recommender.view import IGNORED, View
from tests.rigs.origin import page
from tests.rigs.watched import article, stamp

STORIES = [f"/story/{number}" for number in range(60)]  # the oldest first


@pytest.fixture
def large(site):
    site.routes |= {url: article(url) for url in STORIES} | {"/": page("Home"), "/draft": article("/draft")}
    site.routes["/sitemap.xml"] = site.sitemap({url: stamp(500 - at) for at, url in enumerate(STORIES)})
    return site


def test_the_most_read_come_first_then_the_newest_and_none_is_fetched_in_vain(large, site_store):
    for url, visitors in ("/story/7", 2), ("/story/3", 5), ("/draft", 9):
        large.view(url, visitors=visitors)
    large.view(*["/story/1"] * 9, crowd=IGNORED)
    large.restart(crawl_max_pages=10)
    assert large.after(0) == ["/", "/story/3", "/story/7", *STORIES[:-8:-1]]
    assert large.after(2) == []
    status = large.crawl.report()
    assert status.refusals["past crawl_max_pages"] == 51
    assert (status.views, status.views_outside, status.views_past_limit) == (16, 9, 0)


def test_a_page_that_gains_readers_evicts_the_oldest_of_the_least_read(large):
    large.restart(crawl_max_pages=4)
    large.after(0)
    large.view("/story/57")
    large.view("/story/5", visitors=2)
    assert large.after(0.01) == ["/story/5"]
    assert large.having("public") == {"/", "/story/5", "/story/57", "/story/59"}
    large.view("/story/59")
    large.view("/story/6", visitors=2)
    assert large.after(0.01) == []
    assert large.crawl.report().views_past_limit == 2


def test_an_import_is_counted_at_once(large, site_store):
    large.restart(crawl_max_pages=3)
    large.after(0)
    long_ago = round(time.time() - 3600) * 10**6  # so that it is not taken for a live view
    log.append(site_store, [View(bytes(16), 1, long_ago, long_ago, "/story/9")])
    assert large.after(0.01) == []
    imports.finish(site_store, imports.begin(site_store, ["access.log"]), {})
    assert large.after(0.01) == ["/story/9"]


def test_a_new_page_has_a_place_among_pages_that_are_all_read_more(large):
    large.view(*STORIES[:5], visitors=5)
    large.restart(crawl_max_pages=6)
    large.after(0)
    new = [f"/new/{number}" for number in range(5)]
    for count, url in enumerate(new, 1):
        large.routes |= {url: article(url), "/": page("Home", *new[:count])}
        large.view(url)
        large.after(0.01)
        assert url in large.having("public")
    assert len(large.having("public") & set(STORIES)) == 2


def test_unread_listings_are_fetched_before_little_read_pages_fill_the_catalog(large):
    large.routes |= {url: page(url, following) for url, following in itertools.pairwise(STORIES[:30])}
    large.routes |= {"/sitemap.xml": None, "/": page("Home", STORIES[0], "/all")}
    large.routes |= {"/all": page("All", "/all?page=2"), "/all?page=2": page("Older", *STORIES[-8:])}
    large.view(*STORIES[:30])
    large.view(*STORIES[-8:], visitors=2)
    large.restart(crawl_max_pages=12)
    assert len(large.after(0)) == 12
    assert large.having("public") >= set(STORIES[-8:])


def test_the_only_way_to_a_page_is_not_evicted(site, site_store):
    site.routes |= {"/": page("Home", "/hub", "/a"), "/hub": page("Hub", "/b")}
    site.view("/a", visitors=2)
    site.view("/b", visitors=9)
    site.after(0)
    site.restart(crawl_max_pages=3)
    site.after(0)
    assert site.having("public") == set(catalog.load(site_store)) == {"/", "/hub", "/b"}
