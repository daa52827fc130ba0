"""Counts visitors, visits and views: in all, over time, and for each page."""

from datetime import date, datetime, time, timedelta

import numpy as np
import polars as pl

from footpath.dashboard.data.span import Span, microseconds
from recommender.analysis.formats import moment
from recommender.analysis.report import PALETTE, Chart
from recommender.models.interest import MAX_ACTIVE_MS

# One tab that was left playing should not move a mean.
ACTIVE_SECONDS = pl.col("active_ms").clip(0, MAX_ACTIVE_MS) / 1000
_HOUR = 3600 * 1_000_000
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 29 * 24}
_TICKS = {"hour": "%H:%M", "day": "%-d %b", "week": "%b %Y", "month": "%b %Y"}


def over_time(views: pl.DataFrame, span: Span, newest: int) -> tuple[str, pl.DataFrame]:
    """Return the unit of time, and `start`, `visitors`, `visits`, `views` and `active_time` for each one."""
    unit, starts = _starts(span)
    starts = [start for start in starts if start <= max(newest, span.start)]
    place = np.searchsorted(starts, views["time"].to_numpy(), side="right") - 1
    placed = views.select("person", "visit", seconds=ACTIVE_SECONDS, place=pl.Series(place, dtype=pl.Int32))
    counted = placed.group_by("place").agg(
        visitors=pl.col("person").n_unique(),
        visits=pl.col("visit").n_unique(),
        views=pl.len(),
        active_time=pl.col("seconds").mean(),
    )
    rows = pl.DataFrame({"start": starts, "place": pl.int_range(len(starts), dtype=pl.Int32, eager=True)})
    rows = rows.join(counted, "place", "left", maintain_order="left").drop("place")
    return unit, rows.with_columns(pl.col("visitors", "visits", "views").fill_null(0))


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
    values = [value if value is None else round(value, 1) for value in rows[column]]
    written = "%-d %b, %H:%M" if unit == "hour" else "%b %Y" if unit == "month" else "%a %-d %b %Y"
    suffix = " s" if column == "active_time" else ""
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


def by_page(views: pl.DataFrame) -> pl.DataFrame:
    """Return the figures of each page, the most visited first."""
    pages = views.group_by("url").agg(
        visitors=pl.col("person").n_unique(),
        views=pl.len(),
        entries=pl.col("entry").sum(),
        exits=pl.col("exit").sum(),
        active_time=ACTIVE_SECONDS.mean(),
        interest=pl.col("interest").mean(),
    )
    return pages.sort("visitors", "views", "url", descending=[True, True, False])
