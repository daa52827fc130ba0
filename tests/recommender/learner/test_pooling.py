import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.suggester import Suggester
from tests.rigs.history import article, catalog_of, page, table, walks

PAGES = [f"/{name}" for name in "abcdefgh"]
CATALOG = catalog_of(page("/", " ".join(PAGES)), *(article(url, f"about {url[1] * 5} alone") for url in PAGES))
TRAILS = st.lists(st.sampled_from([*PAGES[3:], "/secret"]), min_size=1, max_size=6).map(" ".join)


def read(people, trail, **fields):
    return walks(people, trail, remembered=True, active_ms=20_000, **fields)


def suggester(views, is_shared=True):
    return Suggester(fit(table(views), CATALOG, Settings(), is_shared=is_shared), Settings())


def lists(made, visitor=99):
    found = (made.sections([url], visitor) for url in ("/", *PAGES))
    return [[(one.id, item.url, item.reason) for one in sections for item in one.items] for sections in found]


@pytest.mark.slow
@settings(max_examples=12)
@given(TRAILS, TRAILS)
def test_what_one_or_two_people_read_changes_nobody_elses_lists(one, another):
    common = read([1, 2, 3], "/a /b /c")
    anonymous = walks(range(10, 20), one)
    assert lists(suggester([*common, *read([4], f"{one} {one}"), *read([5], another), *anonymous])) == lists(
        suggester(common)
    )


@pytest.mark.slow
def test_a_step_that_three_people_took_is_suggested_and_a_lone_step_between_their_pages_is_not():
    views = [*read([1, 2, 3], "/a /h"), *read([4, 5, 6], "/c"), *read([7], "/c /h")]
    assert suggester(views).sections(["/a"])[0].items[0].url == "/h"
    for is_shared, steps in (True, []), (False, ["/h"]):
        made = suggester(views, is_shared)
        after = made.snapshot.traversals.rows.row(made.context.numbers["/c"]).pages
        assert [made.context.pages.urls[number] for number in after] == steps


@pytest.mark.slow
def test_a_lone_reader_keeps_their_own_history():
    made = suggester(read([7], "/d /e"))
    seen = made.snapshot.readers.seen.row(made.snapshot.readers.row_of(7)).pages
    assert [made.context.pages.urls[number] for number in seen] == ["/e", "/d"]
