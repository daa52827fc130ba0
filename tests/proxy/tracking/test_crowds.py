import asyncio

import pytest

from proxy.site.state import ServedSite
from proxy.tracking.crowds import Crowds
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.site import Site
from recommender.suggester import Suggester
from recommender.view import IGNORED
from tests.rigs.history import catalog_of, page, table, view, walks
from tests.rigs.origin import page as html
from tests.rigs.product import report, suggested, until

CATALOG = catalog_of(page("/a", "/good /bad /new"), bare="/good /bad /new")


def weighed(site_store, views, address=1, workers=8):
    served, crowds = ServedSite(Site.at("http://site.test"), site_store, Settings()), [Crowds() for _ in range(workers)]

    async def report_each():
        for number, one in enumerate(views):
            await crowds[number % workers].weigh(served, address, [one], 0)

    asyncio.run(report_each())
    return views


@pytest.mark.slow
def test_one_address_does_not_outvote_people_in_any_model_however_it_repeats(site_store):
    people = walks(range(1, 41), "/a /good", active_ms=9000)
    forged = weighed(site_store, walks(range(100, 350), "/a /bad /a /bad", active_ms=9000))
    snapshot = fit(table(people + forged), CATALOG, Settings(prefetch="public"))
    suggester, number = Suggester(snapshot, Settings(prefetch="public")), snapshot.pages.numbers()
    counts = snapshot.traversals.rows.row(number["/a"]).as_dict()
    assert counts[number["/good"]] == 40 > counts[number["/bad"]] > 5
    assert suggester.plain("/a")[0].url == suggester.ranking(["/a"], None, 1)[0].url == "/good"
    assert suggester.to_prefetch("/a")[0] == "/good"
    assert snapshot.busiest.tolist() == [number[url] for url in ("/a", "/good", "/bad")]


def test_an_office_still_teaches_something_new_late_in_the_day(site_store):
    views = weighed(site_store, walks(range(1, 41), "/a /good") + walks(range(41, 44), "/a /new"))
    assert [one.crowd for one in views if one.url == "/new"] == [0, 1, 2]
    assert weighed(site_store, [view(1, "/good")])[0].crowd == 0
    assert weighed(site_store, [view(50, "/good")], address=2)[0].crowd == 0
    assert all(0 < site_store.redis.ttl(key) <= 86_400 for key in site_store.redis.keys("*:crowd:*"))


def test_invented_pages_stop_growing_the_snapshot(site_store):
    invented = [view(1, f"/{n}/{'x' * 900}", source=f"/from/{n}/{'y' * 900}") for n in range(300)]
    weighed(site_store, invented)
    sizes = [len(fit(table(invented[:count]), CATALOG, Settings()).to_bytes()) for count in (1, 100, 300)]
    assert sizes[0] + 50_000 < sizes[1] <= sizes[2] < sizes[1] + 100 < sizes[0] + 150_000


def test_forged_browsers_are_counted_but_do_not_decide(start, origin):
    running = start("serve", origin({"/": html("Home", "/bad", "/good"), "/bad": html("B"), "/good": html("G")}).url)
    client = running.client()
    for number in range(80):
        address, target = (f"192.0.2.{number}", "/good") if number < 20 else ("198.51.100.1", "/bad")
        headers = {"X-Forwarded-For": address, "User-Agent": f"{client.headers['user-agent']} {number}"}
        client.post("/_footpath/events", json=[report("/"), report(target)], headers=headers).raise_for_status()
    views = running.views()
    assert len({one["visitor"] for one in views}) == 80
    assert max(one["crowd"] for one in views) == 60
    until(lambda: suggested(client, "/") == ["/good", "/bad"])


def test_past_a_days_limit_an_address_teaches_nothing_even_as_one_visitor(site_store, monkeypatch):
    monkeypatch.setattr("proxy.tracking.crowds.MAX_TRAINING_REPORTS", 3)
    views = weighed(site_store, walks([1], "/a /good /a /good /a"), workers=1)
    assert [one.crowd for one in views] == [0, 0, 0, IGNORED, IGNORED]
