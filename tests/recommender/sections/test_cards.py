"""Reasons: each is true, and comes from a signal that earned the page its place."""

import time

import pytest

from tests.recommender.test_suggester import ME, reads, shown, suggester
from tests.rigs.blog import POSTS, blog, subject_of, text_of
from tests.rigs.history import article, catalog_of, view, walks

DAY = 86_400


@pytest.mark.parametrize(("stayers", "reason"), [(20, "often_next"), (2000, "opened_next")])
def test_often_is_a_share_of_all_who_saw_the_page(stayers, reason):
    views = walks(range(1, 9), "/a /b") + walks(range(9, 9 + stayers), "/a")
    assert shown(suggester(views, catalog_of(bare="/a /b")), "/a") == {"/b": reason}


def test_a_popular_page_that_is_there_for_its_subject_is_called_related():
    source = suggester(walks(range(1, 40), "/bread-1/"), blog())
    assert shown(source, "/bread-2/")["/bread-1/"] == "related"
    assert shown(source, "/unknown")["/bread-1/"] == "popular"


def test_because_you_read_names_only_a_page_on_the_same_subject():
    # It links to every post, and shares a few common words with each.
    hub = article("/admissions/", text_of("/admissions/"), " ".join(POSTS))
    catalog = blog(hub, article("/stars-0/", text_of("/stars-0/"), "/admissions/"))
    source = suggester(reads(ME, {"stars-0/": 200, "bread-0/": 200}, remembered=True), catalog, suggestions=12)
    found = shown(source, "/about/", ME, "for-you")
    named = {url: reason.split()[-1] for url, reason in found.items() if reason.startswith("Because you read")}
    assert len(named) >= 6
    assert all(subject_of(url) == subject_of(read) for url, read in named.items())


@pytest.mark.parametrize(("days", "age", "reason"), [(30, 0, "rising"), (3, 0, "popular"), (30, 400, "popular")])
def test_a_page_rises_against_the_weeks_before(days, age, reason):
    start = time.time() - (days + age) * DAY
    steady = [view(one, POSTS[one % 8], start + one * days * DAY / 240) for one in range(1, 241)]
    sudden = [view(one, "/roses-6/", start + days * DAY - one) for one in range(300, 360)]
    assert shown(suggester(steady + sudden, blog()), "/unknown")["/roses-6/"] == reason


def test_a_page_that_the_visitor_left_at_once_is_not_named():
    others = [one for visitor in range(1, 5) for one in reads(visitor, {"stars-0/": 60})]
    found = shown(suggester(others + reads(ME, {"stars-0/": 1}, remembered=True), blog()), "/about/", ME, "for-you")
    assert found
    assert not any("stars-0" in reason for reason in found.values())


def test_views_that_were_not_timed_make_no_page_interesting():
    timed = [one for visitor in range(1, 60) for one in reads(visitor, {f"{visitor % 6}": 4 + visitor})]
    source = suggester(timed + walks(range(100, 160), "/a"), catalog_of(bare="/a /0 /1 /2 /3 /4 /5"))
    assert shown(source, "/unknown")["/a"] == "popular"


def test_for_you_has_no_copy_of_a_page_from_an_earlier_visit():
    catalog = blog(article("/print/", text_of("/stars-0/")), article("/stars-1/", text_of("/stars-1/"), "/print/"))
    source = suggester(reads(ME, {"stars-0/": 60, "stars-1/": 60}, remembered=True), catalog, suggestions=12)
    assert "/print/" not in shown(source, "/about/", ME, "for-you")


def test_pages_that_the_same_people_read_on_other_days_are_offered_for_that():
    pairs = [view(one, url, day * DAY) for one in range(1, 13) for day, url in enumerate(["/a", "/b"])]
    others = [view(one, f"/{one % 20}", one) for one in range(100, 400)]
    catalog = catalog_of(bare=" ".join(["/a", "/b", *(f"/{number}" for number in range(20))]))
    source = suggester([*pairs, *others, view(ME, "/a", remembered=True)], catalog)
    assert next(iter(shown(source, "/a").items())) == ("/b", "same_readers")
    assert next(iter(shown(source, "/0", ME, "for-you").items())) == ("/b", "Read by others who read Title of /a")


def test_for_you_counts_this_visit_at_once_and_repeats_at_most_half_of_next():
    source, trail = suggester([], blog()), "/stars-0/"
    mine = shown(source, trail, ME, "for-you")
    assert list(map(subject_of, mine)) == ["stars"] * 4
    assert len(mine.keys() & shown(source, trail, ME).keys()) == 2
