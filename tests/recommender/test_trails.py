import pytest

from recommender.models.patterns import GROUPS
from recommender.trails import SUGGESTED_WEIGHT, Trails, cut_visits
from tests.rigs.history import catalog_of, page, table, view, walks


def traversals(views, *pages):
    trails = Trails.of(table(views), catalog_of(*pages))
    moves, urls = trails.traversals(), trails.pages.urls
    return [urls[source] + urls[target] for source, target in zip(moves.source, moves.target, strict=True)]


def test_a_pause_over_thirty_minutes_or_another_visitor_begins_a_visit():
    views = [view(1, "/a", 0), view(2**64 - 1, "/a", 5), view(1, "/b", 1800), view(1, "/c", 3601)]
    assert cut_visits(table(views)).select("url", "visit").rows() == [("/a", 0), ("/b", 0), ("/c", 1), ("/a", 2)]
    assert traversals(views) == ["/a/b"]


def test_tabs_opened_from_a_hub_are_steps_from_the_hub():
    assert traversals([view(1, "/hub"), *walks([1], "/a /b", source="/hub")]) == ["/hub/a", "/hub/b"]


def test_back_is_no_traversal_but_moves_the_visitor():
    assert traversals([*walks([1], "/a /b"), view(1, "/a", back=True), view(1, "/c")]) == ["/a/b", "/a/c"]


def test_errors_and_reloads_teach_nothing():
    views = [view(1, "/a"), view(1, "/gone", status=404), *walks([1], "/b /b /b", source="/a")]
    assert traversals(views) == ["/a/b"]


def test_aliases_are_merged():
    pages = page("/old", same_as="/new", public=False), page("/new")
    assert traversals(walks([1], "/a /old /new /b"), *pages) == ["/a/new", "/new/b"]


def test_suggested_steps_are_discounted():
    trails = Trails.of(table([view(1, "/a"), view(1, "/b", suggested="next"), view(1, "/c")]), {})
    assert trails.traversals().weight.tolist() == [SUGGESTED_WEIGHT, 1]
    assert trails.audience.tolist() == [1, SUGGESTED_WEIGHT, 1]


def test_patterns_groups_and_interest_without_fitting():
    views = walks([1], "/a /b /b /c", active_ms=9000) + walks([2], "/a /b /a", active_ms=1000)
    trails = Trails.of(table(views), {})
    assert trails.patterns(3).select("visitor", "path", "spike").rows() == [(1, 1, 0), (2, 0, 1)]
    assert [GROUPS[group] for group in trails.groups(3)] == ["path", "spike"]
    assert trails.interest(0.2) == pytest.approx([0.8, 0.8, 0.8, 0.5, 0.2, 0.2, 0.2])


def test_a_given_visit_survives_a_pause_and_may_overlap_another():
    views = [view(1, "/a", 0, visit=7), view(1, "/b", 1, visit=3), view(1, "/c", 9000, visit=7)]
    views += [view(1, "/d", 9001), view(1, "/e", 9002), view(1, "/f", 20_000), view(2, "/g", 0, visit=7)]
    visits = cut_visits(table(views)).select("url", "visit").rows()
    assert visits == [("/a", 0), ("/c", 0), ("/b", 1), ("/d", 2), ("/e", 2), ("/f", 3), ("/g", 4)]


def test_the_page_before_is_the_source_except_after_back():
    views = [view(1, "/hub"), *walks([1], "/a /b /b", source="/hub"), view(1, "/a", source="/hub", back=True)]
    trails = Trails.of(table([*views, view(1, "/typed")]), {})
    before = [None if page is None else trails.pages.urls[page] for page in trails.views["previous"]]
    assert before == [None, "/hub", "/hub", None, "/b", "/a"]
