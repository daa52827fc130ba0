"""Counts visitors, visits and views: in all, over time, and for each page."""

from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import polars as pl

from footpath.dashboard.data.period import SECOND
from footpath.dashboard.data.selection import Piece, Selection
from footpath.dashboard.data.span import Span, microseconds
from recommender.analysis.formats import moment
from recommender.analysis.report import PALETTE, Chart
from recommender.models.interest import MAX_ACTIVE_MS
from recommender.trails import changes

# One tab that was left playing should not move a mean.
ACTIVE_MS = pl.col("active_ms").clip(0, MAX_ACTIVE_MS)
_HOUR = 3600 * SECOND
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 29 * 24}
_SUFFIXES = {"active_time": (" s", 1), "visit_length": (" s", 1), "bounce_rate": ("%", 100), "scroll_depth": ("%", 100)}
_TICKS = {"hour": "%H:%M", "day": "%-d %b", "week": "%b %Y", "month": "%b %Y"}


def parts_of_mean(name: str, values: pl.Expr) -> list[pl.Expr]:
    """Return a sum and a count, which can be added up over pieces. `mean` joins them."""
    return [values.cast(pl.Int64).sum().alias(name), values.count().alias(f"{name}_count")]


def mean(name: str, unit: float = 1) -> pl.Expr:
    """The mean of the known values. It is null if there is none."""
    return pl.when(pl.col(f"{name}_count") > 0).then(pl.col(name) / pl.col(f"{name}_count") / unit).alias(name)


_OF_VIEWS = [pl.len().alias("views"), *parts_of_mean("active_time", ACTIVE_MS)]
OF_VISITS = [
    pl.len().alias("visits"),
    *parts_of_mean("bounce_rate", pl.col("steps") == 1),
    *parts_of_mean("visit_length", pl.col("length_ms")),
]
VISIT_MEANS = [mean("bounce_rate"), mean("visit_length", 1000)]


def totals(selection: Selection) -> dict[str, Any]:
    """Return the figures of all the chosen visits, and how many of them are of each kind that needs a note."""
    kinds = ("estimated", "anonymous", "told")

    def count(piece: Piece) -> pl.DataFrame:
        views = piece.views("active_ms", "depth").select(*_OF_VIEWS, *parts_of_mean("scroll_depth", pl.col("depth")))
        return views.hstack(piece.visits("steps", "length_ms", *kinds).select(*OF_VISITS, pl.sum(*kinds)))

    found = selection.summed(count).with_columns(*VISIT_MEANS, mean("active_time", 1000), mean("scroll_depth", 100))
    return found.row(0, named=True) | {"visitors": selection.people()}


def over_time(selection: Selection, span: Span, page: int | None = None) -> tuple[str, pl.DataFrame]:
    """Return the unit of time, and the `start` and the figures of each one, for the site or for one page."""
    unit, starts = _starts(span)
    starts = [start for start in starts if start <= max(selection.history.newest, span.start)]
    seconds, counts, pairs = np.array(starts) // SECOND, [], []
    for piece in selection.pieces:
        views = piece.views("visit", "second", "active_ms", "depth", "page")
        views = views if page is None else views.filter(page=page)
        views = views.with_columns(place=pl.Series(seconds.searchsorted(views["second"].to_numpy(), "right") - 1))
        met = views.select("visit", "place").filter(changes("visit") | changes("place"))
        met = met.hstack(piece.period.visits.select("person", "steps", "length_ms", rows=met["visit"]))
        of_views = views.group_by("place").agg(*_OF_VIEWS, *parts_of_mean("scroll_depth", pl.col("depth")))
        counts.append(of_views.join(met.group_by("place").agg(OF_VISITS), "place"))
        pairs.append((met["place"].cast(pl.Int16).to_numpy(), met["person"].to_numpy()))
    rows = pl.DataFrame({"start": starts, "visitors": selection.visitors(pairs, len(starts))})
    rows = rows.with_columns(place=pl.int_range(pl.len()))
    rows = rows.join(pl.concat(counts).group_by("place").sum(), "place", "left", maintain_order="left")
    means = mean("active_time", 1000), *VISIT_MEANS, mean("scroll_depth", 100)
    return unit, rows.select("start", "visitors", pl.col("visits", "views").fill_null(0), *means)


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
    pages = selection.summed(lambda piece: piece.views("page", "step").group_by("page").sum(), "page")
    pages = pages.select("page", selection.history.names.urls(pages["page"]), arrivals="step")
    return pages.sort("arrivals", "url", descending=[True, False])


def by_page(selection: Selection, page: int | None = None) -> pl.DataFrame:
    """Return the figures of each `page`, or of one, the most visited first. `arrivals` are views less reloads."""
    names = selection.history.names

    def views(piece: Piece, *columns: str) -> pl.DataFrame:
        rows = piece.views("page", *columns)
        return rows if page is None else rows.filter(page=page)

    def count(piece: Piece) -> pl.DataFrame:
        return (
            views(piece, "entry", "exit", "step", "active_ms", "interest", "depth")
            .group_by("page")
            .agg(
                *_OF_VIEWS,
                *parts_of_mean("interest", pl.col("interest")),
                *parts_of_mean("scroll_depth", pl.col("depth")),
                entries=pl.sum("entry"),
                exits=pl.sum("exit"),
                arrivals=pl.sum("step"),
            )
        )

    seen = (views(piece, "person") for piece in selection.pieces)
    visitors = selection.visitors(
        ((one["page"].to_numpy(), one["person"].to_numpy()) for one in seen), len(names.pages)
    )
    pages = selection.summed(count, "page")
    pages = pages.select(
        "page",
        names.urls(pages["page"]),
        pl.Series("visitors", visitors).gather(pages["page"]),
        *("views", "entries", "exits", "arrivals"),
        *(mean("active_time", 1000), mean("interest", 10), mean("scroll_depth", 100)),
    )
    return pages.sort("visitors", "views", "url", descending=[True, True, False])
