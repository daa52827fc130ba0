"""What counts as a right answer, and that no example has been counted by the signals that describe it."""

import pytest

from recommender.ranking import training
from recommender.ranking.objectives import IMPUTED_AT_MENU, LISTS
from tests.recommender.ranking.test_signals import BLOG, past_of
from tests.rigs.blog import subject_of
from tests.rigs.history import article, catalog_of, view, walks

VISIT, HISTORY = 1, 0  # the draws that make each kind of query


def answers(views, step, draw, catalog=BLOG, kind="answers"):
    past = past_of(views, catalog)
    case = LISTS.case(past, step, past.known, draw)
    return {past.pages.urls[page]: gain for page, gain in getattr(case, kind).as_dict().items() if gain}


def test_the_answers_are_content_that_was_read_and_more_so_if_it_held_the_visitor():
    seconds = {"/bread-0/": 60, "/stars-0/": 1, "/2026/2/": 60, "/roses-1/": 10, "/bikes-1/": 60, "/bikes-2/": 60}
    found = answers([view(1, url, active_ms=time * 1000) for url, time in seconds.items()], 1, VISIT)
    assert set(found) == {"/roses-1/", "/bikes-1/", "/bikes-2/"}
    assert found["/roses-1/"] < found["/bikes-1/"]


def test_a_click_on_the_menu_ends_the_answers_and_stands_for_the_related_pages():
    views = walks([1], "/bread-0/ /stars-3/ /about/ / /roses-0/")
    assert set(answers(views, 1, VISIT)) == {"/stars-3/"}
    assert not answers(views, 2, VISIT)
    imputed = answers(views, 2, VISIT, kind="imputed")
    assert set(map(subject_of, imputed)) == {"stars"}
    assert sum(imputed.values()) == pytest.approx(IMPUTED_AT_MENU)


def test_a_page_that_a_suggestion_led_to_teaches_less():
    led, free = (
        answers([view(1, "/bread-0/"), view(1, "/stars-3/", suggested=how)], 1, VISIT) for how in ("next", None)
    )
    assert led["/stars-3/"] == free["/stars-3/"] / 4


def test_a_history_is_answered_by_later_visits_and_not_by_following_links():
    catalog = BLOG | catalog_of(article("/bread-0/", "", "/stars-0/"))
    today = [view(1, url, step) for step, url in enumerate(["/bread-0/", "/stars-0/", "/roses-5/"])]
    later = [view(1, url, 10**5 + step) for step, url in enumerate(["/bread-0/", "/about/", "/bikes-5/"])]
    assert set(answers([*today, *later, view(2, "/bikes-6/")], 1, HISTORY, catalog)) == {"/roses-5/", "/bikes-5/"}


def test_a_page_that_was_opened_again_has_its_highest_interest_as_in_a_request():
    others = [view(one, "/bread-0/", active_ms=30_000) for one in (2, 3)]
    mine = [
        view(1, url, active_ms=ms)
        for url, ms in [("/bread-0/", 300), ("/", 9), ("/bread-0/", 200_000), ("/stars-0/", 9)]
    ]
    past = past_of(mine + others, BLOG)
    assert LISTS.case(past, 3, past.known, HISTORY).query.interest == [pytest.approx(0.8)]


def test_training_finds_nothing_where_only_the_counted_visit_knows_its_answer():
    """Each visit is a pair of pages that no other has. Only signals that had counted it could propose the second."""
    urls = [f"/{number}" for number in range(1200)]
    past = past_of([view(at // 2 + 1, url, at) for at, url in enumerate(urls)], catalog_of(bare=" ".join(urls)))
    assert [scorer.examples for scorer in training.train(past, print).values()] == [0, 0]
    assert training._collect_examples(past, LISTS)[0].count == 0
