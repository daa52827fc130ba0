"""Counts visitors, visits and views: in all, over time, and for each page."""

from bisect import bisect_right
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import polars as pl

from footpath.dashboard.data.period import SECOND
from footpath.dashboard.data.selection import Portion, Selection
from footpath.dashboard.data.span import Span, microseconds
from footpath.dashboard.data.tally import Tally, mean
from recommender.analysis.formats import moment
from recommender.analysis.report import PALETTE, Chart
from recommender.arrays import Ints
from recommender.models.interest import MAX_ACTIVE_MS
from recommender.trails import changes

# One tab that was left playing should not move a mean.
ACTIVE_MS = pl.col("active_ms").clip(0, MAX_ACTIVE_MS)
_HOUR = 3600 * SECOND
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 29 * 24}
_SUFFIXES = {"active_time": (" s", 1), "visit_length": (" s", 1), "bounce_rate": ("%", 100), "scroll_depth": ("%", 100)}
_TICKS = {"hour": "%H:%M", "day": "%-d %b", "week": "%b %Y", "month": "%b %Y"}


VISIT_MEANS = [mean("bounce_rate"), mean("visit_length", 1000)]
_VIEW_MEANS = [mean("active_time", 1000), mean("scroll_depth", 100)]


def add_visits(tally: Tally, numbers: Ints, visits: pl.DataFrame) -> None:
    tally.count("visits", numbers)
    tally.add("bounce_rate", numbers, visits["steps"] == 1)
    tally.add("visit_length", numbers, visits["length_ms"])


def _add_views(tally: Tally, numbers: Ints, views: pl.DataFrame) -> None:
    tally.count("views", numbers)
    tally.add("active_time", numbers, views["active_ms"].clip(0, MAX_ACTIVE_MS))
    tally.add("scroll_depth", numbers, views["depth"])


def totals(selection: Selection) -> dict[str, Any]:
    """Return the figures of all the chosen visits, and how many of them are of each kind that needs a note."""
    kinds = ("estimated", "anonymous", "told")

    def sums(**columns: pl.Expr) -> list[pl.Expr]:
        counts = [values.count().alias(f"{name}_count") for name, values in columns.items()]
        return [*counts, *(values.cast(pl.Int64).sum().alias(name) for name, values in columns.items())]

    of_views = sums(active_time=ACTIVE_MS, scroll_depth=pl.col("depth"))
    of_visits = sums(bounce_rate=pl.col("steps") == 1, visit_length=pl.col("length_ms"))

    def count(portion: Portion) -> pl.DataFrame:
        views = portion.views("active_ms", "depth").select(*of_views, views=pl.len())
        return views.hstack(
            portion.visits("steps", "length_ms", *kinds).select(*of_visits, pl.sum(*kinds), visits=pl.len())
        )

    found = selection.summed(count).with_columns(*VISIT_MEANS, *_VIEW_MEANS)
    return found.row(0, named=True) | {"visitors": selection.people()}


def over_time(selection: Selection, span: Span, page: int | None = None) -> tuple[str, pl.DataFrame]:
    """Return the unit of time, and the `start` and the figures of each one, for the site or for one page."""
    unit, starts = _starts(span)
    starts = [start for start in starts if start <= max(selection.history.newest, span.start)]
    tally = Tally(len(starts))

    def count(portion: Portion) -> tuple[Ints, Ints]:
        views, period = portion.on_page(page).views("visit", "second", "active_ms", "depth"), portion.period
        # A period has few units in it, which makes the search quick.
        first = max(bisect_right(starts, period.oldest) - 1, 0)
        edges = np.array(starts[first + 1 : bisect_right(starts, period.newest)], np.int64) // SECOND
        place = first + edges.searchsorted(views["second"].to_numpy(), "right")
        _add_views(tally, place, views)
        met = views.select("visit", place=place).filter(changes("visit") | changes("place"))
        visits = period.visits.select("person", "steps", "length_ms", rows=met["visit"])
        add_visits(tally, met["place"].to_numpy(), visits)
        return met["place"].to_numpy(), visits["person"].to_numpy()

    visitors = selection.visitors(map(count, selection.portions), len(starts))
    rows = tally.table("place").with_columns(start=pl.Series(starts), visitors=visitors)
    return unit, rows.select("start", "visitors", "visits", "views", _VIEW_MEANS[0], *VISIT_MEANS, _VIEW_MEANS[1])


def _starts(span: Span) -> tuple[str, list[int]]:
    if span.days <= 2:
        return "hour", list(range(span.start, span.end, _HOUR))
    days: list[date] = [span.first + timedelta(number) for number in range(span.days)]
    unit = "day"
    if span.days > 1000:
        unit, days = "month", [days[0], *(day for day in days[1:] if day.day == 1)]
    elif span.days > 180:
        unit, days = "week", [days[0], *(day for day in days[1:] if day.weekday() == 0)]
    return unit, [microseconds(datetime.combine(day, time(), span.zone)) for day in days]


def chart(label: str, unit: str, rows: pl.DataFrame, column: str, span: Span, newest: int) -> Chart:
    when = [moment(start, span.zone) for start in rows["start"]]
    suffix, scale = _SUFFIXES.get(column, ("", 1))
    values = [value if value is None else round(scale * value, 1) for value in rows[column]]
    written = "%-d %b, %H:%M" if unit == "hour" else "%b %Y" if unit == "month" else "%a %-d %b %Y"
    x = [f"{start:%Y-%m-%d %H:%M}" for start in when]
    line = {
        "mode": "lines",
        "line": {"color": "#2b8ccb", "width": 2.2},
        "hovertemplate": f"%{{y:,}}{suffix}<extra></extra>",
    }
    # The last unit may not be over, and must not look like a fall.
    whole = len(x) - (len(x) > 2 and _is_unfinished(rows["start"][-1], unit, min(span.end, newest)))
    traces = [
        {**line, "x": x[:whole], "y": values[:whole], "fill": "tozeroy", "fillcolor": PALETTE[0] + "1c"},
        {**line, "x": x[whole - 1 :], "y": values[whole - 1 :], "line": {"color": "#2b8ccb", "dash": "dot"}},
    ]
    if len(x) <= 2 or None in values:
        traces[0]["mode"] = "lines+markers"
    top = max(range(len(values)), key=lambda place: values[place] or 0)
    axis = {"fixedrange": True, "zeroline": False, "ticklabelstandoff": 6}
    # Left to itself, Plotly puts several ticks in a day when there are few days.
    daily = {"dtick": 24 * 3600 * 1000} if unit == "day" and len(x) <= 7 else {}
    layout = {
        "height": 270,
        "margin": {"t": 12, "r": 24, "b": 28, "l": 36},
        "showlegend": False,
        "hovermode": "x",
        "xaxis": {
            **axis,
            **daily,
            "showgrid": False,
            "hoverformat": written,
            "tickformat": _TICKS[unit],
            "tickangle": 0,
        },
        "yaxis": {**axis, "rangemode": "tozero", "ticksuffix": suffix, "tickformat": ",", "nticks": 5},
    }
    alt = f"{label} by {unit}. The highest was {values[top] or 0:,}{suffix}, on {when[top]:{written}}."
    return Chart(f"{label} by {unit}", alt, {"data": traces[: 1 + (whole < len(x))], "layout": layout})


def _is_unfinished(start: int, unit: str, end: int) -> bool:
    return end - start < 0.95 * _HOURS[unit] * _HOUR


def arrivals(selection: Selection) -> pl.DataFrame:
    """Return each `page` and its `url` with its `arrivals`, most first."""
    names = selection.history.names
    tally = Tally(names.pages.height)
    for portion in selection.portions:
        tally.count("arrivals", portion.where(portion.period.views["step"]).views("page")["page"].to_numpy())
    pages = tally.table("page", "arrivals")
    return pages.with_columns(names.urls(pages["page"])).sort("arrivals", "url", descending=[True, False])


def by_page(selection: Selection, page: int | None = None, *, means: bool = True) -> pl.DataFrame:
    """Return the figures of each `page`, or of one, the most visited first. `arrivals` are views less reloads."""
    names = selection.history.names
    tally = Tally(names.pages.height)
    for whole in selection.portions:
        portion, visit = whole.on_page(page), whole.period.views["visit"]
        views = portion.views("page", *(("active_ms", "depth", "interest") if means else ()))
        numbers = views["page"].to_numpy()
        if means:
            _add_views(tally, numbers, views)
            tally.add("interest", numbers, views["interest"])
        else:
            tally.count("views", numbers)
        ends = {"entries": visit.ne_missing(visit.shift(1)), "exits": visit.ne_missing(visit.shift(-1))}
        for name, wanted in {**ends, "arrivals": whole.period.views["step"]}.items():
            tally.count(name, portion.where(wanted).views("page")["page"].to_numpy())
    pages = tally.table("page", "views")
    pages = pages.select(
        "page",
        names.urls(pages["page"]),
        pl.Series("visitors", _visitors_of_pages(selection, page)).gather(pages["page"]),
        *("views", "entries", "exits", "arrivals"),
        *([*_VIEW_MEANS, mean("interest", 10)] if means else []),
    )
    return pages.sort("visitors", "views", "url", descending=[True, True, False])


def _visitors_of_pages(selection: Selection, page: int | None) -> Ints:
    """Most visitors come once. Their pages are simply counted, and only the others' must be sorted."""
    names = selection.history.names
    visits, once = Tally(names.people.height), Tally(names.pages.height)
    for portion in selection.portions:
        visits.count("visits", portion.visits("person")["person"].to_numpy())
    returns = visits["visits"] > 1
    del visits

    def others(whole: Portion) -> tuple[Ints, Ints]:
        portion, period = whole.on_page(page), whole.period
        if not portion.is_cut:
            portion, returning = (
                portion.where(period.views["new"]),
                period.per_view(returns[period.visits.array("person")]),
            )
            once.count("visitors", portion.where(~returning).views("page")["page"].to_numpy())
            portion = portion.where(returning)
        views = portion.views("page", "person")
        return views["page"].to_numpy(), views["person"].to_numpy()

    return selection.visitors(map(others, selection.portions), names.pages.height) + once["visitors"]
