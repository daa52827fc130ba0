import polars as pl
import pytest

from recommender.impressions import item_id, name_key, page_key
from recommender.learner.outcomes import GOAL_REWARD, outcomes, reaches_a_goal, reason_names, rewarded
from recommender.sections import SECTION_IDS
from recommender.settings import Goal
from recommender.trails import Trails
from tests.rigs.history import catalog_of, page, table, view

CATALOG = catalog_of(page("/hidden", public=False), bare="/a /b /c /thanks")


def ids(*urls, section="next"):
    return tuple(item_id(url, place, section, "reason_related") for place, url in enumerate(urls))


def taking(visitor, url, source="/a", seconds=30, section="next", **fields):
    return view(visitor, url, source=source, suggested=section, active_ms=1000 * seconds, **fields)


def rewards(views, *goals):
    views = table(views)
    trails = Trails.of(views.with_columns(at_goal=reaches_a_goal(views, goals)), CATALOG)
    found = rewarded(trails)
    return [
        (trails.pages.urls[page], weight, reward) for page, weight, reward in zip(found.page, *found[4:], strict=True)
    ]


def test_the_ids_of_stored_views_keep_their_meaning():
    assert item_id("/b", 0, "next", "reason_linked") == "FoJaHqaKU7O"
    for names in (SECTION_IDS, reason_names()):
        assert len(set(map(name_key, names))) == len(names)


def test_a_take_needs_the_same_visit_source_page_and_section():
    views = [
        *(view(1, "/a", impressions=ids("/b", "/c")), taking(1, "/c")),
        *(view(2, "/a", impressions=ids("/b")), taking(2, "/b", section="for-you")),
        *(view(3, "/a", impressions=ids("/b")), view(3, "/c"), taking(3, "/b", source="/c")),
        *(view(4, "/a", impressions=ids("/b")), taking(5, "/b")),
        *(view(6, "/a", impressions=ids("/b")), view(6, "/b", source="/a", active_ms=50_000)),
    ]
    trails = Trails.of(table(views), CATALOG)
    numbers = trails.pages.numbers()
    found = outcomes(trails.views, {page_key(url): page for url, page in numbers.items()}, "visitor")
    assert found.height == 6
    assert found.filter("taken").select("visitor", "page", "place", pl.col("reason").cast(pl.String)).rows() == [
        (1, numbers["/c"], 1, "reason_related")
    ]


@pytest.mark.parametrize(("seconds", "reward"), [(1, 0), (5, 0), (8, 0.6), (10, 1), (300, 1)])
def test_a_success_is_a_read(seconds, reward):
    views = [view(1, "/a", impressions=ids("/b")), taking(1, "/b", seconds=seconds)]
    assert rewards(views) == [("/b", 1, pytest.approx(reward))]


@pytest.mark.parametrize(
    ("goal", "fields"),
    [
        (Goal(page="/thanks"), {}),
        (Goal(event="Bought"), {"events": ("bought",)}),
        (Goal(link="shop.example"), {"targets": ("https://shop.example/x",)}),
    ],
)
def test_a_read_that_goes_on_to_a_goal_counts_more(goal, fields):
    before = [view(1, "/thanks", **fields), view(1, "/a", impressions=ids("/b")), taking(1, "/b")]
    after = [view(2, "/a", impressions=ids("/c")), taking(2, "/c"), view(2, "/thanks", **fields)]
    assert rewards(before + after, goal) == [("/b", 1, 1), ("/c", 1, GOAL_REWARD)]


def test_one_visitor_and_one_address_count_little_and_unknown_ids_not_at_all():
    forged = (*ids("/b", "/hidden", "/nowhere"), *ids("/c", section="nothing"), "short", "")
    again = [one for _ in range(50) for one in (view(1, "/a", impressions=forged), taking(1, "/b"))]
    found = rewards(again)
    assert ({url for url, *_ in found}, sum(weight for _, weight, _ in found)) == ({"/b"}, pytest.approx(2))
    [(_, weight, _)] = rewards([view(2, "/a", impressions=ids("/b"), crowd=200)])
    assert weight < 0.05


@pytest.mark.parametrize("size", [1, 3, 7])
def test_batches_split_no_visitor(monkeypatch, size):
    views = [
        one
        for visitor in range(6)
        for _ in range(visitor)
        for one in (view(visitor, "/a", impressions=ids("/b", "/c")), taking(visitor, "/c"))
    ]
    whole = sorted(rewards(views))
    monkeypatch.setattr("recommender.learner.outcomes._BATCH_VIEWS", size)
    assert len(whole) == 30
    assert sorted(rewards(views)) == whole
