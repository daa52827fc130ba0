from collections import Counter
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from footpath.dashboard.data import traffic
from footpath.dashboard.data.span import Span
from recommender.analysis.formats import moment

HOUR = 3600 * 10**6
OSLO = ZoneInfo("Europe/Oslo")


def views_at(times):
    return pl.DataFrame({"time": times, "person": 0, "visit": 0, "active_ms": 1000})


def test_a_day_is_the_operators_even_when_the_clocks_change():
    span = Span(date(2026, 3, 29), date(2026, 3, 29), OSLO)
    unit, rows = traffic.over_time(views_at([span.start, span.end - 1]), span, span.end)
    assert (unit, rows["views"].to_list()) == ("hour", [1, *[0] * 21, 1])


@given(st.lists(st.integers(0, 2000 * 24), min_size=1), st.sampled_from(["1d", "7d", "90d", "all"]))
def test_every_view_in_the_dates_is_counted_once(hours, name):
    times = sorted(hour * HOUR for hour in hours)
    span = Span.chosen({"range": name}, times[0], times[-1], OSLO)
    last = moment(times[-1], OSLO).date()
    first = date.min if name == "all" else last - timedelta(int(name[:-1]) - 1)
    inside = [time for time in times if moment(time, OSLO).date() >= first]
    assert inside == [time for time in times if span.start <= time < span.end]
    unit, rows = traffic.over_time(views_at(inside), span, times[-1])
    assert rows["views"].sum() == len(inside)
    assert traffic.chart("Views", unit, rows, "views", span, times[-1]).figure["data"][0]["y"]
    if unit == "day":
        days = {moment(start, OSLO).date(): count for start, count in rows["start", "views"].rows() if count}
        assert days == Counter(moment(time, OSLO).date() for time in inside)
