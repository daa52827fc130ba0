"""However the log is cut into partitions, and however it grows, the figures are those of the whole."""

import itertools
import random
import threading
import time
from collections import Counter

import pytest

from footpath.dashboard.data import cache, history, loader
from footpath.dashboard.data.records import records
from footpath.dashboard.web import frame
from recommender.catalog.page import Page
from recommender.settings import Goal
from recommender.store import catalog
from recommender.store.views import log, upkeep
from recommender.store.views.erasure import erase
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import view

START = 1_700_000_000
GOALS = {"Paid": Goal(page="/p3"), "Signed": Goal(event="sign"), "File": Goal(link="*.pdf")}


def traffic(seed, visitors=60):
    chance, views = random.Random(seed), []
    for visitor in range(visitors):
        second, device, url = START + chance.randrange(86_400), chance.choice(["phone", "desktop", None]), None
        for _ in range(chance.randint(1, 14)):
            source, url = url, f"/p{chance.randrange(5)}"
            second += chance.choice([5, 600, 1790, 1790, 1810, 20_000])
            fields = {
                "events": ("sign",) * (chance.random() < 0.1),
                "targets": ("/a.pdf",) * (chance.random() < 0.1),
                "status": chance.choice([200] * 9 + [404]),
                "holdout": 0.5,
                "held_out": visitor % 2 == 0,
            }
            views.append(view(visitor, url, second, source=source, device=device, active_ms=15_000, **fields))
    return sorted(views, key=lambda one: one.time)


def answers(dashboard):
    found = [
        dashboard.data(name, **parameters)
        for name, parameters in [
            ("overview", {"range": "1d", "device": "!phone"}),
            ("log", {"goal": "Signed"}),
            ("goals", {"steps": "/p1 > File > Paid"}),
            ("journeys", {"url": "/p1", "from": "2023-11-15", "to": "2023-11-15"}),
            ("suggestions", {}),
        ]
    ]
    return [(one["figures"], one["tables"]) for one in found]


def close(one, other):
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(close(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(close, one, other))
    return one == (pytest.approx(other) if isinstance(other, float) else other)


@pytest.mark.slow
def test_partitions_and_late_views_change_no_figure(store, site_store, monkeypatch):
    views = traffic(0)
    late = views[100:200:7]
    growing = Dashboard(store, site_store, goals=GOALS)
    with monkeypatch.context() as patch:
        patch.setattr(loader, "PARTITION_VIEWS", 90)
        patch.setattr(loader, "SMALL_VIEWS", 10)
        for part in [one for one in views[:300] if one not in late], views[300:], late:
            log.append(site_store, part)
            growing.data("log")
        assert len(growing.frame._holders[site_store.name].history().partitions) > 4
        found = answers(growing)
    for one, other in zip(found, answers(Dashboard(store, site_store, goals=GOALS)), strict=True):
        assert close(one, other), (one, other)
    pages = growing.data("pages")["pages"]
    good = [one for one in views if one.status == 200]
    assert {page["url"]: page["views"] for page in pages} == Counter(one.url for one in good)
    assert {page["url"]: page["visitors"] for page in pages} == Counter(
        u for u, _ in {(v.url, v.visitor) for v in good}
    )


def test_a_new_view_remakes_only_the_newest_partition(store, site_store, monkeypatch):
    monkeypatch.setattr(loader, "SMALL_VIEWS", 10)
    log.append(site_store, [view(n, "/", START + 3600 * n) for n in range(50)])
    dashboard = Dashboard(store, site_store)
    dashboard.data("log")
    holder = dashboard.frame._holders[site_store.name]
    before = holder.history().partitions
    log.append(site_store, [view(99, "/new", START + 3600 * 49 + 1)])
    settled, newest = holder.history().partitions
    assert settled is before[0]
    assert newest.size == 5


def test_an_erasure_shows_at_once_though_new_views_may_wait(store, site_store, monkeypatch):
    monkeypatch.setattr(history, "SMALL_VIEWS", 0)
    monkeypatch.setattr(cache, "_REST", 1e9)
    log.append(site_store, [view(1, "/secret", START), view(2, "/", START)])
    dashboard = Dashboard(store, site_store)
    assert all("/secret" in dashboard.text(name + ".csv") for name in ("pages", "map"))
    log.append(site_store, [view(3, "/later", START + 1)])
    assert "/later" not in dashboard.text("pages")
    erase(site_store, 1)
    assert not any("secret" in dashboard.text(name) for name in ("pages", "map", "log", "overview", "journeys"))
    assert "/later" in dashboard.text("pages")


@pytest.mark.parametrize("sealed", [False, True])
def test_an_erasure_rebuilds_only_where_the_visitor_was(store, site_store, monkeypatch, sealed):
    monkeypatch.setattr(loader, "PARTITION_VIEWS", 50)
    log.append(site_store, [view(n, f"/p{n % 7}", START + 3600 * n) for n in range(400)])
    if sealed:
        upkeep.seal(site_store, entries=1)
    dashboard = Dashboard(store, site_store, goals=GOALS)
    dashboard.data("log")
    holder = dashboard.frame._holders[site_store.name]
    before = holder.history().partitions
    erase(site_store, 125)
    after = holder.history().partitions
    assert len(before) == len(after) >= 8
    assert [old.size - new.size for old, new in zip(before, after, strict=True) if old is not new] == [1]
    assert close(answers(dashboard), answers(Dashboard(store, site_store, goals=GOALS)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_arrivals_seals_and_erasures_gives_the_figures_of_a_fresh_load(store, site_store, monkeypatch, seed):
    chance, views = random.Random(seed), traffic(seed)
    chance.shuffle(views)
    growing = Dashboard(store, site_store, goals=GOALS)
    with monkeypatch.context() as patch:
        patch.setattr(loader, "PARTITION_VIEWS", 60)
        patch.setattr(loader, "_MOST_SHORT", 2)
        for part in itertools.batched(views, 60):
            log.append(site_store, part)
            chance.choice(
                [lambda: upkeep.seal(site_store, entries=1), lambda: erase(site_store, chance.randrange(60))]
            )()
            growing.data("log")
        found = answers(growing)
    assert close(found, answers(Dashboard(store, site_store, goals=GOALS)))


def test_views_from_the_future_are_left_out_unless_they_are_most(store, site_store):
    now, dashboard = time.time(), Dashboard(store, site_store)
    log.append(site_store, [view(1, "/", now), view(2, "/", now), view(3, "/", now + 1e7)])
    assert dashboard.data("log", range="all")["total"] == 2
    log.append(site_store, [view(visitor, "/", now + 1e7) for visitor in (4, 5)])
    assert dashboard.data("log", range="all")["total"] == 5


def test_a_page_and_its_aliases_are_one_row_once_the_crawl_knows(store, site_store):
    log.append(site_store, [view(1, "/old"), view(1, "/new/"), view(2, "/NEW"), view(3, "/new/?page=1")])
    dashboard = Dashboard(store, site_store, goals={"Old": Goal(page="/old")})
    assert dashboard.data("pages")["total"] == 4
    pages = [
        Page(url="/new/", public=True, title="New"),
        Page(url="/old", public=False, same_as="/new/"),
        Page(url="/new/?page=1", public=True, same_as="/new/"),
    ]
    catalog.CatalogWriter(site_store).save(pages)
    [row] = dashboard.data("pages")["pages"]
    assert (row["url"], row["visitors"], row["views"]) == ("/new/", 3, 4)
    assert dashboard.data("pages", url="/old")["url"] == "/new/"
    assert dashboard.data("log", visited="/old")["total"] == dashboard.data("log", goal="Old")["total"] == 3


def test_a_visit_and_a_jobs_views_are_read_from_the_store(store, site_store, monkeypatch):
    monkeypatch.setattr(loader, "PARTITION_VIEWS", 40)
    log.append(site_store, views := traffic(0, 20))
    dashboard, good = Dashboard(store, site_store), [one for one in views if one.status == 200]
    for row in dashboard.data("log")["tables"]["visits"][::9]:
        assert dashboard.data("log", visit=row["visit"])["figures"]["views"] == row["views"]
    assert dashboard.data("log", visit=good[40].view.hex())["visitor"] == f"{good[40].visitor:016x}"
    query = dashboard.frame._query([], {"device": "phone"}, "json")
    read = [name for part in records(query.selection, 1000) for name in part["view"]]
    assert sorted(read) == sorted(one.view for one in good if one.device == "phone")
    latest = [name for part in records(query.selection, 5) for name in part["view"]]
    assert latest == [one.view for one in good if one.device == "phone"][-5:]


def test_a_browser_is_told_while_the_views_are_read(store, site_store, monkeypatch):
    go, load = threading.Event(), loader.Loader.load
    monkeypatch.setattr(loader.Loader, "load", lambda *given: go.wait(30) and load(*given))
    monkeypatch.setattr(frame, "_PATIENCE_SECONDS", 0)
    log.append(site_store, [view(1, "/")])
    dashboard = Dashboard(store, site_store)
    assert dashboard.frame.answer("overview", {}, None, False).status_code == 202
    go.set()
    assert dashboard.data("log")["total"] == 1
