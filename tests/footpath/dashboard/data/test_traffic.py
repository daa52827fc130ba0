from collections import Counter
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footpath.dashboard.data import traffic
from footpath.dashboard.data.span import Span
from footpath.dashboard.render.line_chart import laid_out
from recommender.analysis.formats import moment
from recommender.analysis.report import TimeChart
from tests.rigs.dashboard import selection_of
from tests.rigs.history import view

HOUR = 3600 * 10**6
OSLO = ZoneInfo("Europe/Oslo")


def selected(times, span):
    return selection_of([view(1, "/", time / 1e6) for time in times], span.start, span.end)


def test_a_day_is_the_operators_even_when_the_clocks_change():
    span = Span(date(2026, 3, 29), date(2026, 3, 29), OSLO)
    rows = traffic.over_time(selected([span.start, span.end - 1], span), span)
    assert (span.unit, rows["views"].to_list()) == ("hour", [1, *[0] * 21, 1])


@pytest.mark.slow
@settings(max_examples=12, deadline=None)
@given(st.lists(st.integers(0, 2000 * 24), min_size=1), st.sampled_from(["1d", "7d", "90d", "all"]))
def test_every_view_in_the_dates_is_counted_once(hours, name):
    times = sorted(hour * HOUR for hour in hours)
    span = Span.chosen({"range": name}, times[0], times[-1], OSLO)
    last = moment(times[-1], OSLO).date()
    first = date.min if name == "all" else last - timedelta(int(name[:-1]) - 1)
    inside = [time for time in times if moment(time, OSLO).date() >= first]
    assert inside == [time for time in times if span.start <= time < span.end]
    rows = traffic.over_time(selected(times, span), span)
    assert rows["views"].sum() == len(inside)
    starts = [moment(start, OSLO) for start in rows["start"]]
    chart = TimeChart("Views", "count", span.unit, starts, rows["views"].to_list(), False)
    assert sum(laid_out(chart).chart.figure["data"][0]["y"]) == len(inside)
    if span.unit == "day":
        days = {moment(start, OSLO).date(): count for start, count in rows["start", "views"].rows() if count}
        assert days == Counter(moment(time, OSLO).date() for time in inside)
