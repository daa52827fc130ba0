"""The log page: the visits, the latest first."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.records import visit_name
from footpath.dashboard.data.selection import among, count, of_visits
from footpath.dashboard.data.span import microseconds
from footpath.dashboard.pages import visit
from recommender.analysis.formats import counted
from recommender.analysis.report import Field, Form, Report
from recommender.analysis.tables import Cell, Column, Hyperlink, LazyRows, Table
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
_OF_VISITS = ("last", "visitor", "entry", "exit", "referrer", "views", "active_ms", "began")
_MATCHES = {"0": "Any part", "1": "Exact"}


def answer(query: Query) -> Report:
    if query.text("visit"):
        return visit.answer(query)
    if not query.history.size:
        return query.no_views()
    found = _search(query)
    total = count(found)
    skip, size, more = query.paging("log", total)
    latest = found.select(_OF_VISITS).sort("last", "visitor", "began", descending=True).slice(skip, size).collect()
    searching = any(map(query.text, ("page", "visitor", "before")))
    search = Form(
        [
            Field("page", "Page", query.text("page"), "search", hint="Part of an address or title"),
            Field("exact", "Match", str(int(_is_exact(query))), "select", _MATCHES),
            Field("visitor", "Visitor", query.text("visitor"), "search", hint="Start of a pseudonym"),
            Field("before", "Up to", query.text("before"), "datetime-local"),
        ],
        "Search",
    )
    rows = LazyRows(latest.height, lambda: _rows(query, latest))
    table = Table(
        "Visits",
        _COLUMNS,
        rows if query.form == "csv" else list(rows),
        empty="Try a wider search, or other dates.",
        more=more,
    )
    return Report(
        f"{counted(total, 'visit')} {'found' if searching or query.conditions else 'in these dates'}, the latest first."
        if total
        else "No visit was found.",
        [table],
        controls=[search, *([Hyperlink("Clear", query.link("log"))] if searching else [])],
        data={"total": total},
        template="log.html",
        refresh_seconds=0 if query.number("skip") else 5,
    )


def _search(query: Query) -> pl.LazyFrame:
    """Find the visits that have a view matching the search."""
    selection = query.select(query.span.start, min(query.span.end, _before(query)))
    visits = selection.visits.filter(query.is_visitor()) if query.text("visitor") else selection.visits
    if not (text := query.text("page")):
        return visits
    if _is_exact(query):
        wanted = pl.col("page") == query.history.directory.canonical(query.url("page") or "")
    else:
        wanted = among("page", query.pages_like(text))
    return visits.filter(of_visits(selection.tables.views.filter(selection.in_dates, wanted)))


def _is_exact(query: Query) -> bool:
    return query.text("exact", "0") != "0"


def _before(query: Query) -> int:
    if not (text := query.text("before")):
        return query.span.end
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        raise FootpathError("The time in 'before' cannot be read. Write it like 2026-03-31T14:30.") from None
    return microseconds(when.replace(tzinfo=when.tzinfo or query.zone))


def _rows(query: Query, visits: pl.DataFrame) -> Iterator[tuple[Cell, ...]]:
    # As CSV this is the whole log, and making links that no one follows would take most of the time.
    linked = query.form == "html"
    for when, visitor, first, last, referrer, views, seconds, began in visits.with_columns(
        pl.col("active_ms") / 1000
    ).iter_rows():
        name = visit_name(visitor, began)
        if linked:
            pages, link = (query.page(first), query.page(last)), Hyperlink(name, query.link("log", visit=name))
            yield when, visit.visitor(query, visitor), *pages, referrer, views, seconds, link
        else:
            yield when, f"{visitor:016x}", first, last, referrer, views, seconds, name


PAGE = DashboardPage(
    "log",
    "The log",
    "Who came, and what did each of them do?",
    answer,
    parameters=("page", "exact", "visitor", "before", "visit"),
)
