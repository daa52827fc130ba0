import time
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.store.views import log, retention, upkeep
from recommender.store.views.table import without_future
from recommender.view import DAY_US, View
from tests.rigs.views import read_views


@pytest.fixture
def on(site_store, clock):
    """`on(day, page)` stores a view and applies 13 months on that day of the clock, and returns the pages left."""

    def use(day, page=None, *, apply=True, **options):
        clock(day)
        if page:
            now = time.time_ns() // 1000
            log.append(site_store, [View(uuid.uuid4().bytes, 0, now, now, page)])
            upkeep.seal(site_store, entries=2)
        if apply:
            retention.apply(site_store, 13, **options)
        return set(read_views(site_store)["url"])

    return use


@pytest.mark.parametrize("has_timeline", [True, False])
def test_a_clock_far_ahead_deletes_nothing_until_it_is_confirmed(on, caplog, has_timeline):
    on(0, "/old", apply=has_timeline)
    assert on(730, "/new") == on(731) == on(760) == {"/old", "/new"}
    assert "footpath expire" in caplog.text
    assert on(760, clock_is_right=True) == {"/new"}


def test_views_expire_on_time_after_a_clock_that_was_wrong_either_way(on, site_store, caplog):
    on(0, "/first")
    on(730, "/ahead")
    on(-3000, "/behind")
    assert "gone back" in caplog.text
    assert on(1, "/right") == {"/first", "/ahead", "/behind", "/right"}
    assert without_future(read_views(site_store))["url"].to_list() == ["/behind", "/first", "/right"]
    for day in (100, 200, 300, 380, 390):
        assert len(on(day)) == 4
    on(410)
    assert on(420) == {"/ahead"}
    assert "removed 3 views" in caplog.text


def test_a_month_that_is_put_right_within_a_week_deletes_nothing(on):
    for day in (0, 190, 380, 390):
        on(day, f"/{day}")
    assert "/0" in on(420) & on(426) & on(391)


@given(st.lists(st.floats(0, 3), min_size=1, max_size=60), st.data(), st.integers(1, 60))
def test_one_spell_of_wrong_time_costs_no_view_more_than_a_day(pauses, data, days):
    true = [round(sum(pauses[: at + 1]) * DAY_US) for at in range(len(pauses))]
    began, error = data.draw(st.sampled_from(true)), data.draw(st.integers(-1000, 1000)) * DAY_US
    read = [moment + error * (began <= moment < began + 6 * DAY_US) for moment in true]
    for at, now in enumerate(read):
        cutoff, spared = retention.youngest(retention.extended([], read[: at + 1]), days * DAY_US)
        cutoff = min(cutoff, now - days * DAY_US)
        for stored, really in zip(read[: at + 1], true, strict=False):
            if stored < cutoff and not any(first <= stored <= last for first, last in spared):
                # A jump of a few days cannot be told from a pause.
                assert true[at] - really >= days * DAY_US - (abs(error) if abs(error) <= 10 * DAY_US else DAY_US)
