import json
from unittest import mock

import pytest
from prometheus_client.parser import text_string_to_metric_families

from footpath.dashboard.data.holder import Holder
from footpath.dashboard.web.access import Access, DashboardConfig
from footpath.dashboard.web.frame import Frame
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog, heartbeats, snapshots
from tests.rigs.history import page


def frame(url, name):
    return Frame(DashboardConfig((Site(name, "http://127.0.0.1:1"),), Settings(), url, access=Access("", "", 0)))


def samples(made):
    families = text_string_to_metric_families(made.metrics().body.decode())
    return [sample for family in families for sample in family.samples]


def test_health_and_metrics_answer_without_redis(tmp_path):
    made = frame(f"unix://{tmp_path}/none", "a.example")
    answer = made.answer("health", {}, None, False)
    assert (answer.status_code, b"Redis does not answer." in answer.body) == (200, True)
    assert [(sample.name, sample.value) for sample in samples(made)] == [("footpath_redis_up", 0)]


def test_each_trouble_has_a_reason_and_a_remedy_and_no_view_is_read(store, site_store, monkeypatch):
    monkeypatch.delattr(Holder, "history")
    store.add_site(site_store.name)
    heartbeats.add_skipped(site_store, {"charset": 3})
    snapshots.publish(site_store, b"models")
    writer = catalog.CatalogWriter(site_store)
    writer.save([page("/"), page("/draft", public=False, refusal="marked noindex")])
    writer.set_status(catalog.Status(public=1, waiting=4, refusals={"marked noindex": 1}))
    heartbeats.beat(store.redis, "proxy", {"pages": 7}, {"spool_bytes": 900})
    made = frame(store.url, site_store.name)
    try:
        health = json.loads(made.answer("health", {"reason": "marked noindex"}, None, True).body)
        found = samples(made)
        assert b"Crawl now" in made.answer("health", {}, None, False).body
        assert made.answer("health", {}, {"action": "crawl"}, False).status_code == 303
        assert b"A crawl is about to start" in made.answer("health", {}, None, False).body
    finally:
        heartbeats.leave(store.redis)
        store.redis.srem("footpath:sites", site_store.name)

    assert health["finding"].startswith("No learner")
    assert health["notes"][0].startswith("Reports are waiting on disk")
    tables = health["tables"]
    assert tables["not_rewritten"] == [
        {"reason": "Its charset is not ASCII-compatible.", "times": 3, "remedy": "Serve it as UTF-8."}
    ]
    assert "Remove noindex" in tables["not_suggestible"][0]["remedy"]
    assert tables["refused_pages"] == [{"page": "/draft"}]

    def value(name, **labels):
        [only] = [one.value for one in found if one.name == f"footpath_{name}" and labels.items() <= one.labels.items()]
        return only

    assert (value("redis_up"), value("workers", role="learner")) == (1, 0)
    assert (value("pages_total", role="proxy"), value("spool_bytes")) == (7, 900)
    assert value("crawl_pages", site=site_store.name, state="waiting") == 4
    assert value("skipped_pages_total", site=site_store.name, reason="charset") == 3
    assert value("snapshot_age_seconds", site=site_store.name) >= 0
    assert value("redis_memory_bytes") > 0


@pytest.mark.parametrize(
    ("crawl", "finding"),
    [
        ({"public": 91, "refusals": {"acts when followed": 110, "redirects": 9}}, "110 of the 201 pages"),
        ({"public": 60, "refusals": {"marked noindex": 25, "answers 403": 15}}, "40 of the 100 pages"),
        ({"public": 17, "refusals": {"acts when followed": 9}}, "9 of the 26 pages"),
        ({"public": 1, "refusals": {"needs a login": 4}}, "4 of the 5 pages"),
        ({"public": 9, "views": 200, "views_outside": 90, "views_past_limit": 68}, "34% of views are of pages"),
        ({"public": 9, "views": 200, "views_outside": 90, "views_past_limit": 2}, "Footpath is running well."),
        ({"public": 6, "refusals": {"needs a login": 2, "acts when followed": 1}}, "Footpath is running well."),
        ({"public": 50, "refusals": {"redirects": 50, "not a web page": 300}}, "Footpath is running well."),
        ({"public": 9, "refusals": {"outside the listed folders": 300}}, "Footpath is running well."),
        ({"public": 9, "problem": "the crawler's login has expired"}, "The crawl cannot go on: the crawler's login"),
        ({"public": 1, "waiting": 90, "refusals": {"forbidden by robots.txt": 20}}, "Footpath is running well."),
    ],
)
def test_it_is_not_well_when_much_of_the_site_is_refused(store, site_store, crawl, finding):
    store.add_site(site_store.name)
    snapshots.publish(site_store, b"models")
    catalog.CatalogWriter(site_store).set_status(catalog.Status(**crawl))
    try:
        for role in ("proxy", "learner"):
            with mock.patch("os.getpid", return_value=len(role)):
                heartbeats.beat(store.redis, role, {}, {})
        health = json.loads(frame(store.url, site_store.name).answer("health", {}, None, True).body)
    finally:
        for role in ("proxy", "learner"):
            with mock.patch("os.getpid", return_value=len(role)):
                heartbeats.leave(store.redis)
        store.redis.srem("footpath:sites", site_store.name)
    assert health["finding"].startswith(finding)
    assert health["figures"]["views_outside_the_catalog"] == crawl.get("views_outside")
