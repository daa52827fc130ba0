import json
import time
from collections import Counter

import pytest
from msgspec import UNSET

from recommender.catalog.page import Price
from recommender.crawler.discovery import MAX_QUICK_LOOKS
from recommender.crawler.revisits import RECHECK_BURST, RECHECKS_PER_MINUTE
from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.store import catalog, snapshots
from recommender.store.follower import Follower
from tests.rigs.origin import Answer, page
from tests.rigs.watched import PAGES, article

MINUTE = 1 / 60
STORY = "This kettle is made of steel, holds two litres, and whistles when it boils."


def listing(site, *paths):
    return Answer("\n".join(site.server.url + path for path in paths), headers={"Content-Type": "text/plain"})


@pytest.mark.parametrize("where", ["/a", "/", "/sitemap.xml"])
def test_a_view_finds_a_new_page_by_its_source_the_home_page_or_a_sitemap(site, where):
    site.routes["/sitemap.xml"] = listing(site, "/a")
    site.after(0)
    site.routes |= {"/new": article("/new"), "/draft": article("/draft")}
    site.routes[where] = listing(site, "/a", "/new") if "xml" in where else page("Hub", *PAGES, "/new")
    site.view("/new", "/draft", source="/a")
    assert site.after(MINUTE / 6) == []  # they were all fetched a moment ago
    assert "/draft" not in site.after(MINUTE / 3)
    assert site.having("public") == {"/", *PAGES, "/new"}
    assert site.having("appeared") == {"/new"}


def test_a_masked_view_finds_a_new_page_with_an_id(site, site_store):
    new = "/p/8f14e45fceea167a5a36dedd4bea2543"
    site.after(0)
    site.routes |= {new: article("/new"), "/a": page("Hub", *PAGES, new)}
    site.view("/p/_masked_", source="/a")
    assert new in site.after(MINUTE)
    assert catalog.reached(site_store) == {new}
    site.routes["/a"] = page("Hub", *PAGES)
    site.after(48)
    assert catalog.reached(site_store) == set()


def test_a_linked_page_that_was_missing_is_fetched_when_a_visitor_gets_it(site):
    site.routes["/a"] = None
    site.after(0)
    site.view("/a", status=404)
    assert site.after(MINUTE) == []
    site.routes["/a"] = article("/a")
    site.view("/a")
    assert site.after(MINUTE) == ["/a"]
    assert site.having("appeared") == {"/a"}


def test_views_of_public_and_barred_pages_cost_nothing(site):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /admin/"
    site.after(0)
    site.view("/", "/a", "/admin/posts", "/logout", "/paper.pdf", source="/b")
    site.after(MINUTE)
    assert site.server.paths() == []


def test_a_page_that_never_becomes_public_prompts_fewer_and_fewer_looks(site):
    site.after(0)
    looks = []
    for minute in range(40):
        site.view("/account")
        looks += [minute for _ in site.after(MINUTE)]
    assert looks[0] == 0
    assert len(looks) <= 8
    assert looks[-1] - looks[-2] >= 10


def test_a_flood_of_views_is_rationed_and_hides_no_new_page(site):
    sources = [f"/p/{number}" for number in range(30)]
    site.routes |= {"/": page("Home", *sources), "/new": article("/new"), **{url: page(url) for url in sources}}
    site.after(0)
    asked = Counter()
    for turn in range(18):
        if turn == 15:
            site.routes["/"] = page("Home", *sources, "/new")
        for source in sources:
            site.view(f"/nothing/{turn}", source=source)
        site.after(MINUTE / 6)
        asked.update(path[:3] for path in site.server.paths())
    assert "/new" in site.having("public")
    assert asked.keys() == {"/", "/p/", "/si", "/ne"}
    assert max(asked["/"], asked["/si"]) <= 3 * 3
    assert asked["/p/"] <= 10 + 3 * 6


@pytest.mark.parametrize("where", ["/", "/sitemap.xml"])
def test_a_place_that_keeps_gaining_pages_is_looked_at_every_few_seconds_until_it_stops(site, where):
    site.routes["/sitemap.xml"] = listing(site, "/a")
    site.after(0)
    site.after(MINUTE)
    stories, asked = [], Counter()
    for number in range(20):
        stories.append(url := f"/story/{number}")
        site.routes[url] = article(url)
        site.routes[where] = listing(site, "/a", *stories) if "xml" in where else page("Home", *PAGES, *stories)
        site.view(url)
        site.after(MINUTE / 20)
        if number >= 10:
            asked.update(site.server.paths())
            assert site.having("appeared") >= set(stories[:-2])
    assert asked["/"] <= 5  # a listing's new link needs no second fetch
    assert "xml" in where or not asked["/sitemap.xml"]
    asked.clear()
    for number in range(20):
        site.view(f"/nothing/{number}")
        site.after(MINUTE / 10)
        asked.update(site.server.paths())
    assert asked[where] <= MAX_QUICK_LOOKS + 6


@pytest.fixture
def shop(site):
    """/a and /b are products, and their pages have ETags."""

    def sell(url, amount, stock="In stock (22 available)", story=STORY):
        offer = {"@type": "Offer", "price": amount, "priceCurrency": "GBP"}
        markup = json.dumps({"@type": "Product", "name": url, "offers": offer})
        head = f'<script type="application/ld+json">{markup}</script>'
        html = page(url, head=head, body=f"<p>£{amount}</p><p>{stock}</p><p>{story}</p>")
        tag = f'"{hash(html)}"'
        site.routes[url] = lambda asked: (
            Answer(status=304) if asked.headers["If-None-Match"] == tag else Answer(html, 200, {"ETag": tag})
        )

    site.sell = sell
    sell("/a", "9.00")
    sell("/b", "7.00")
    site.after(0)
    return site


def prices(follower):
    items = follower.catch_up().sections(["/"])[0].items
    return {item.url: item.price.amount for item in items if item.price is not UNSET}


def test_a_price_is_shown_only_while_the_crawler_confirms_it(shop, site_store):
    learner, follower = Learner(site_store, Settings()), Follower(site_store, Settings())
    learner.refit(hurry=True)
    published = snapshots.version(site_store)
    shop.routes["/b"] = Answer(status=500)
    shop.after(23.9)
    assert prices(follower) == {"/a": "9.00", "/b": "7.00"}
    shop.after(0.2)
    learner.refit(hurry=True)
    assert prices(follower) == prices(Follower(site_store, Settings())) == {"/a": "9.00"}
    assert snapshots.version(site_store) == published, "a confirmation is no reason to fit"

    shop.sell("/a", "8.00")
    catalog.request_check(site_store, "/a")
    shop.after(0.1)
    assert prices(follower) == {}
    learner.refit(hurry=True)
    assert prices(follower) == {"/a": "8.00"}
    shop.sell("/a", "")
    catalog.request_check(site_store, "/a")
    shop.after(0.1)
    assert prices(follower) == {}


@pytest.mark.parametrize(("recrawl_hours", "hours"), [(1000, 24), (1, 2), (0.0001, 1 / 60)])
def test_a_price_runs_out_with_no_word_from_the_store(shop, site_store, monkeypatch, recrawl_hours, hours):
    Learner(site_store, Settings()).refit(hurry=True)
    suggester = Follower(site_store, Settings(recrawl_hours=recrawl_hours)).catch_up()
    checked = shop.crawl.state.notes["/a"].checked
    for age, is_shown in (0.99 * hours, True), (1.01 * hours, False), (-1, False):
        monkeypatch.setattr(time, "time", lambda age=age: checked + age * 3600)
        [item] = (item for item in suggester.sections(["/"])[0].items if item.url == "/a")
        assert (item.price is not UNSET) == is_shown


def test_a_change_of_price_or_stock_is_stored_and_is_no_news(shop, site_store):
    for amount, stock in ("8.00", "Only 2 left"), ("", "This product is out of stock and unavailable."), ("6.00", ""):
        shop.sell("/a", amount, stock)
        shop.after(25)
        assert catalog.load(site_store)["/a"].about.price == (Price(amount, "GBP") if amount else None)
        assert shop.having("changed") == set()
    shop.sell("/a", "6.00", story=STORY.replace("steel", "copper"))
    shop.after(25)
    assert shop.having("changed") == {"/a"}


def test_suggested_pages_are_checked_sooner_and_products_soonest(shop, site_store):
    catalog.note_offered(site_store, ["/c", "/a", "/unlinked"])
    assert [sorted(shop.after(hours)) for hours in (0.9, 0.2, 2)] == [[], ["/a"], ["/", "/c"]]
    shop.restart()
    catalog.note_offered(site_store, ["/d", "/b"])
    assert shop.after(0.01) == ["/b", "/d"]


def test_however_much_is_suggested_the_site_is_spared(shop, site_store):
    products = [f"/p/{number}" for number in range(RECHECK_BURST + 3 * RECHECKS_PER_MINUTE)]
    shop.routes["/"] = page("Home", *products)
    for url in products:
        shop.sell(url, "1.00")
    shop.after(4)
    catalog.note_offered(site_store, products)
    fetched = shop.after(1.1)
    assert len(fetched) == RECHECK_BURST
    catalog.note_offered(site_store, products)
    later = shop.after(1 / 60)
    assert len(later) == RECHECKS_PER_MINUTE
    assert set(later).isdisjoint(fetched)
