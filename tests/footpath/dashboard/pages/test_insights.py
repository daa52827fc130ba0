"""Journeys, the map, fixes and suggestions, on logs with no catalog."""

import json
from urllib.parse import parse_qsl

import pytest

from footpath.dashboard.web.access import Access, DashboardConfig
from footpath.dashboard.web.frame import Frame
from recommender.sections.holdout import is_held_out
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.views import log
from tests.rigs.history import view, walks

PAGES = ("journeys", "map", "fixes", "suggestions", "analyses")


@pytest.fixture
def frame(store, site_store):
    return Frame(
        DashboardConfig((Site(site_store.name, "http://127.0.0.1:1"),), Settings(), store.url, access=Access("", "", 0))
    )


def data(frame, name, **parameters):
    answer = frame.answer(name, parameters, None, True)
    assert answer.status_code == 200, answer.body
    return json.loads(answer.body)


@pytest.mark.parametrize("views", [[], [view(1, "/only")], [view(1, "/gone", status=404)]])
@pytest.mark.parametrize("dates", [{}, {"from": "2001-01-01", "to": "2001-01-02"}])
def test_next_to_no_views_is_no_error(frame, site_store, views, dates):
    log.append(site_store, views)
    for name in PAGES:
        assert data(frame, name, **dates)["finding"]
        assert frame.answer(name, dates, None, False).status_code == 200


def test_a_strangers_address_stays_text(frame, site_store):
    log.append(site_store, walks(range(20), '/ /a /b /<img/src="x">'))
    for name in ("journeys", "map", "fixes"):
        data(frame, name)
        body = frame.answer(name, {}, None, False).body
        assert b"<img/" not in body
        assert b"&lt;img/" in body


@pytest.mark.parametrize(
    ("name", "parameters", "posted", "advice"),
    [
        ("journeys", {"direction": "up"}, None, "forward or backward"),
        ("map", {"under": "/nowhere"}, None, "not on the map"),
        ("analyses", {"analysis": "x"}, None, "order, hypotheses"),
        ("analyses", {}, {"action": "run", "task": "accuracy"}, "order, hypotheses"),
        ("suggestions", {"visitor": "ann"}, None, "hexadecimal"),
        ("suggestions", {"visitor": "ffff"}, None, "No visitor"),
        ("suggestions", {}, {"action": "add", "kind": "ban", "pattern": ""}, "not a path pattern"),
        ("suggestions", {}, {"action": "add", "kind": "x", "pattern": "/a"}, "pin or ban"),
    ],
)
def test_bad_input_gets_advice(frame, site_store, name, parameters, posted, advice):
    log.append(site_store, walks([1], "/ /a"))
    answer = frame.answer(name, parameters, posted, True)
    assert (answer.status_code, advice in json.loads(answer.body)["error"]) == (400, True)


def test_every_page_of_a_wide_map_can_be_reached(frame, site_store):
    log.append(site_store, [one for n in range(70) for one in walks([n], f"/ /p{n % 50} /p{n % 50}/{n}")])
    seen, waiting = set(), ["map"]
    while waiting:
        branches = [data(frame, "map", **dict(parse_qsl(waiting.pop().partition("?")[2])))["tree"]]
        for branch in branches:
            seen.add(branch["url"])
            branches += branch["children"]
            waiting += filter(None, [branch["more_at"]])
    assert len(seen - {None}) == 1 + 50 + 70


@pytest.mark.slow
@pytest.mark.parametrize(
    ("visitors", "gain", "verdict"), [(100, 3, "too early"), (2000, 0, "no clear"), (2000, 3, "panel helps")]
)
def test_the_holdouts_verdict(frame, site_store, visitors, gain, verdict):
    views = []
    for visitor in range(visitors):
        arm = {"holdout": 0.5, "held_out": is_held_out(visitor, 0.5)}
        stay = 20_000 if visitor % 10 < 3 + gain * (not arm["held_out"]) else 1000
        views += walks([visitor], "/ /a", active_ms=stay, **arm)
    log.append(site_store, views)
    assert verdict in frame.answer("suggestions", {}, None, False).body.decode()
