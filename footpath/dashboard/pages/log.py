"""The log page: the visits, the latest first."""

from datetime import datetime

import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.result import Field, Form, Result
from footpath.dashboard.data.span import microseconds
from footpath.dashboard.pages import visit
from recommender.analysis.report import Cell, Column, Hyperlink, Table, counted
from recommender.errors import FootpathError

_COLUMNS = (
    Column("Last seen", "time"),
    Column("Visitor"),
    Column("Entered at"),
    Column("Last page"),
    Column("Came from"),
    Column("Views", "count"),
    Column("Active time", "seconds"),
    Column("Visit"),
)


def answer(query: Query) -> Result:
    if query.text("visit"):
        return visit.answer(query)
    if query.history.trails.views.is_empty():
        return query.no_views()
    ends = _ends(query)
    shown, more = query.paged("log", ends)
    searching = any(map(query.text, ("page", "visitor", "before")))
    search = Form(
        [
            Field("page", "Page", query.text("page"), "search", hint="Part of an address or title"),
            Field("visitor", "Visitor", query.text("visitor"), "search", hint="Start of a pseudonym"),
            Field("before", "Up to", query.text("before"), "datetime-local"),
        ],
        "Search",
    )
    table = Table("Visits", _COLUMNS, _rows(query, shown), empty="Try a wider search, or other dates.", more=more)
    return Result(
        f"{counted(ends.height, 'visit')} {'found' if searching else 'in these dates'}, the latest first."
        if ends.height
        else "No visit was found.",
        [table],
        controls=[search, *([Hyperlink("Clear", query.link("log"))] if searching else [])],
        data={"total": ends.height},
        template="log.html",
        refresh_seconds=0 if query.number("skip") else 5,
    )


def _ends(query: Query) -> pl.DataFrame:
    """Find the visits that have a view matching the search, the latest first."""
    views = query.history.trails.views.select("visit", "visitor", "time", "url", "exit")
    wanted = [pl.col("time").is_between(query.span.start, min(query.span.end, _before(query)), closed="left")]
    if query.text("visitor"):
        wanted.append(query.by_visitor())
    if text := query.text("page"):
        pages = [query.url("page")] if query.text("exact") else query.pages_like(text)
        wanted.append(pl.col("url").is_in(pl.Series(pages, dtype=pl.String).implode()))
    found = views.select("visit", "visitor", "time", "url").filter(wanted)["visit"].unique()
    # Each visit has one exit, so a visit's number is its row among them.
    ends = views.select("visit", "time", "exit").filter("exit")[found]
    return ends.sort("time", "visit", descending=True)


def _before(query: Query) -> int:
    if not (text := query.text("before")):
        return query.span.end
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        raise FootpathError("The time in 'before' cannot be read. Write it like 2026-03-31T14:30.") from None
    return microseconds(when.replace(tzinfo=when.tzinfo or query.zone))


def _rows(query: Query, ends: pl.DataFrame) -> list[tuple[Cell, ...]]:
    views = query.history.trails.views.select("visit", "view", "visitor", "time", "url", "referrer", "active_ms")
    visits = (
        views.filter(pl.col("visit").is_in(ends["visit"].implode()))
        .group_by("visit")
        .agg(
            pl.col("time").last(),
            pl.col("view", "visitor", "referrer", "url").first(),
            last=pl.col("url").last(),
            views=pl.len(),
            seconds=visit.TOTAL_SECONDS,
        )
        .sort("time", "visit", descending=True)
    )
    # As CSV this is the whole log, and making links that no one follows would take most of the time.
    linked = query.form == "html"
    return [
        (
            when,
            visit.visitor(query, visitor) if linked else f"{visitor:016x}",
            query.page(first) if linked else first,
            query.page(last) if linked else last,
            referrer,
            count,
            seconds,
            Hyperlink(view.hex(), query.link("log", visit=view.hex())) if linked else view.hex(),
        )
        for _, when, view, visitor, referrer, first, last, count, seconds in visits.iter_rows()
    ]


PAGE = DashboardPage("log", "The log", "Who came, and what did each of them do?", answer)
