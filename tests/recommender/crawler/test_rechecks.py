"""A shop's prices, from the crawl to the suggestions."""

import json
import time

import pytest
from msgspec import UNSET

from recommender.catalog.page import Price
from recommender.crawler.rechecks import BURST, PER_MINUTE
from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.store import catalog, snapshots
from recommender.store.follower import Follower
from tests.rigs.origin import Answer, page

STORY = "This kettle is made of steel, holds two litres, and whistles when it boils."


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
    products = [f"/p/{number}" for number in range(BURST + 3 * PER_MINUTE)]
    shop.routes["/"] = page("Home", *products)
    for url in products:
        shop.sell(url, "1.00")
    shop.after(4)
    catalog.note_offered(site_store, products)
    fetched = shop.after(1.1)
    assert len(fetched) == BURST
    catalog.note_offered(site_store, products)
    later = shop.after(1 / 60)
    assert len(later) == PER_MINUTE
    assert set(later).isdisjoint(fetched)
