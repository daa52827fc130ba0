"""What rests on one day or one burst is no subgroup, and a habit still is."""

import numpy as np
import pytest

from recommender.analysis import stored
from recommender.analysis.naming import Naming
from recommender.analysis.subgroups import analyze_subgroups, report
from recommender.trails import Trails
from tests.rigs.history import table, view

MONDAY = 4  # in days since 1970
USUAL = ["/a", "/b", "/c", "/d", "/e"]


def analysed(days, turns, seed=0, extra=(), daily=100):
    """Visitors go from the home page to any of USUAL. `turns(day, hour, on_phone)` names where half of them go instead.

    Each of `extra` is one more visitor's day, hour and referrer. They go to /news.
    """
    rng, views = np.random.default_rng(seed), []
    usual = [(day, rng.uniform(0, 23.9), None) for day in range(days) for _ in range(daily)]
    for visitor, (day, hour, referrer) in enumerate([*usual, *extra]):
        on_phone, began = rng.random() < 0.4, (MONDAY + day) * 86_400 + hour * 3600
        target = (rng.random() < 0.5 and turns(day, hour, on_phone)) or rng.choice(USUAL)
        fields = {"device": "phone" if on_phone else "desktop", "referrer": referrer}
        views += [
            view(visitor, "/", began, **fields),
            view(visitor, str(target) if visitor < len(usual) else "/news", began + 9),
        ]
    return analyze_subgroups(stored.of_views(Trails.of(table(views), {})))


def burst(*days, referrer=None, hour=14):
    return [(day, hour, referrer) for day in days for _ in range(200)]


def never(*_):
    return None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("days", "turns", "extra"),
    [
        (7, lambda day, *_: day == 1 and "/a", ()),
        (28, never, burst(8)),
        (28, never, burst(8, 18)),
        (14, never, burst(3, 4, 5, referrer="t.co")),
        (2, lambda day, hour, _: day == 0 and 12 < hour < 18 and "/a", burst(0)),
        (21, lambda day, *_: USUAL[day % 5], ()),
    ],
    ids=[
        "the only Tuesday",
        "one Tuesday of four",
        "two bursts",
        "three days from one source",
        "one afternoon",
        "each day its own news",
    ],
)
def test_a_burst_is_no_habit(days, turns, extra):
    found = analysed(days, turns, extra=extra)
    said = report(found, Naming(is_site=True))
    assert (found.subgroups, [effect.feature for effect in found.effects if effect.matters]) == ([], [])
    assert said.advice.startswith("Nothing here calls for")
    assert "on just one day or in one rush" in " ".join(said.notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("days", "turns", "extra", "conditions"),
    [
        (14, lambda day, *_: day % 7 == 1 and "/a", (), {"weekday": "Tuesday"}),
        (28, lambda day, *_: day % 7 == 1 and "/a", burst(8, 8), {"weekday": "Tuesday"}),
        (4, lambda _, hour, __: hour >= 18 and "/a", (), {"hour": "18-24"}),
        (14, lambda _, __, on_phone: on_phone and "/a", burst(3), {"device": "phone"}),
    ],
    ids=["two Tuesdays", "Tuesdays, with a burst on one", "evenings", "phones, beside a burst"],
)
def test_a_habit_is_found_with_its_own_step(days, turns, extra, conditions):
    first = analysed(days, turns, extra=extra).subgroups[0]
    assert (first.conditions, first.move.target) == (conditions, "/a")


def test_one_days_views_still_tell_devices_apart():
    found = analysed(1, lambda _, __, on_phone: on_phone and "/a", daily=600)
    assert found.subgroups[0].conditions.keys() == {"device"}


def test_both_days_of_a_weekend_are_found():
    found = analysed(28, lambda day, *_: day % 7 >= 5 and "/a")
    assert {one.conditions.get("weekday") for one in found.subgroups[:2]} == {"Saturday", "Sunday"}
