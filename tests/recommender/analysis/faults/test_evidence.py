"""Every kind of fault needs enough evidence, and none is found in noise."""

from datetime import UTC, datetime
from random import Random

import pytest

from footpath.demo.history import simulate
from recommender.analysis.faults.back_outs import back_outs
from recommender.analysis.faults.broken_links import broken_links
from recommender.analysis.faults.evidence import steps_of
from recommender.analysis.faults.hidden_pages import hidden_pages
from recommender.analysis.faults.shortcuts import shortcuts
from recommender.trails import Trails
from tests.rigs.history import table, view, walks


def found_in(views, links=()):
    """The pages of the shortcuts, the back-outs and the hidden pages."""
    trails = Trails.of(table(views), {})
    steps, numbers = steps_of(trails.views), trails.pages.numbers()
    linked = {(numbers[source], numbers[target]) for source, target in links}
    kinds = shortcuts(steps, linked), back_outs(steps), hidden_pages(steps, linked)
    return [[trails.pages.urls[one.page] for one in kind] for kind in kinds]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_what_the_demo_plants_comes_out_on_top(seed):
    views = simulate(datetime(2026, 3, 4, tzinfo=UTC), seed)
    assert [kind[0] for kind in found_in(views)] == [
        "/study/undergraduate/admissions/how-to-apply/",
        "/students/timetables/",
        "/facilities/core-store/tide-ledgers/",
    ]
    [broken] = broken_links(table(views), {})
    assert (broken.source, broken.url) == ("/study/fees/", "/study/accommodation-guide/")


def test_aimless_visitors_show_no_fault():
    random = Random(0)
    views = [
        view(visitor, f"/{random.randrange(30)}", active_ms=round(random.lognormvariate(10, 1)))
        for visitor in range(3000)
        for _ in range(random.randint(1, 8))
    ]
    assert found_in(views) == [[], [], []]


def test_nothing_is_claimed_of_nobody_a_few_or_one_eager_visitor():
    assert found_in([]) == [[], [], []]
    assert broken_links(table([]), {}) == []
    for trail in ("/ /a /b /goal", "/ /dud /"):
        assert found_in(walks(range(9), trail, active_ms=None if "goal" in trail else 900)) == [[], [], []]
    eager = [
        view(1, url, 4000 * day + at, active_ms=900) for day in range(50) for at, url in enumerate(["/", "/x", "/"])
    ]
    assert found_in(eager) == [[], [], []]


def test_a_shortcut_that_exists_is_not_asked_for():
    views = walks(range(20), "/ /a /b /goal")
    assert found_in(views)[0] == ["/goal"]
    assert found_in(views, [("/", "/goal")])[0] == []
    assert found_in(views + walks(range(20, 60), "/ /goal"))[0] == []


def test_a_reload_adds_to_the_stay():
    assert found_in(walks(range(20), "/ /dud /", active_ms=6000))[1] == ["/dud"]
    assert found_in(walks(range(20), "/ /dud /dud /", active_ms=6000))[1] == []


def test_a_tab_is_backed_out_of_to_the_page_that_opened_it():
    trail = [("/", None, 60_000), ("/good", "/", 60_000), ("/dud", "/", 900), ("/", None, 60_000)]
    views = [view(one, url, source=source, active_ms=ms) for one in range(20) for url, source, ms in trail]
    assert found_in(views)[1] == ["/dud"]
