"""The log page: the visits, the latest first."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.records import visit_name
from footpath.dashboard.data.result import Field, Form, LazyRows, Result
from footpath.dashboard.data.selection import Portion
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
_OF_VISITS = ("person", "entry", "exit", "traits", "views", "active_ms", "began")
_MATCHES = {"0": "Any part", "1": "Exact"}
_AT_ONCE = 20_000

type _Found = list[tuple[Portion, pl.Series]]  # with a mask of visits


def answer(query: Query) -> Result:
    if query.text("visit"):
        return visit.answer(query)
    if not query.history.size:
        return query.no_views()
    found = _search(query)
    total = sum(int(visits.sum()) for _, visits in found)
    skip, size, more = query.paging("log", total)
    ends = _latest(found, skip + size).slice(skip)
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
    rows = LazyRows(
        ends.height, lambda: (row for part in ends.iter_slices(_AT_ONCE) for row in _rows(query, found, part))
    )
    table = Table(
        "Visits",
        _COLUMNS,
        rows if query.form == "csv" else list(rows),
        empty="Try a wider search, or other dates.",
        more=more,
    )
    return Result(
        f"{counted(total, 'visit')} {'found' if searching or query.conditions else 'in these dates'}, the latest first."
        if total
        else "No visit was found.",
        [table],
        controls=[search, *([Hyperlink("Clear", query.link("log"))] if searching else [])],
        data={"total": total},
        template="log.html",
        refresh_seconds=0 if query.number("skip") else 5,
    )


def _search(query: Query) -> _Found:
    """Find the visits that have a view matching the search."""
    selection = query.select(query.span.start, min(query.span.end, _before(query)))
    people, pages = query.people() if query.text("visitor") else None, None
    if text := query.text("page"):
        urls = query.history.names.pages["url"]
        pages = (
            urls == query.history.directory.canonical(query.url("page") or "")
            if _is_exact(query)
            else query.pages_like(text)
        )
    found = []
    for portion in selection.portions:
        chosen = portion.chosen
        if pages is not None:
            matching, chosen = (
                portion.where(pages.to_numpy().take(portion.period.views.array("page"))),
                np.zeros_like(chosen),
            )
            chosen[matching.views("visit")["visit"].to_numpy()] = True
        visits = pl.Series(chosen)
        found.append((portion, visits if people is None else visits & people.gather(portion.period.visits["person"])))
    return found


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


def _latest(found: _Found, count: int) -> pl.DataFrame:
    """Return the time, `portion` and number of the latest visits."""
    parts: list[pl.DataFrame] = []
    for number, (portion, visits) in reversed(list(enumerate(found))):
        if parts and sum(int((part["last"] > portion.period.newest).sum()) for part in parts) >= count:
            continue
        ends = portion.period.visits.select("last", rows=visits)
        parts.append(ends.with_columns(portion=pl.lit(number, pl.UInt16), visit=visits.arg_true()))
    ends = pl.concat(parts)
    if count < ends.height:
        ends = ends.top_k(count, by=ends.columns)
    return ends.sort(ends.columns, descending=True)


def _rows(query: Query, found: _Found, ends: pl.DataFrame) -> Iterator[tuple[Cell, ...]]:
    names = query.history.names
    visits = pl.concat(
        part.hstack(found[number][0].period.visits.select(*_OF_VISITS, rows=part["visit"]))
        for (number,), part in ends.group_by("portion")
    ).sort(ends.columns, descending=True)
    visits = visits.select(
        "last",
        names.people["visitor"].gather(visits["person"]),
        *(names.urls(visits[end]).alias(end) for end in ("entry", "exit")),
        names.traits["referrer"].gather(visits["traits"]),
        *("views", pl.col("active_ms") / 1000, "began"),
    )
    # As CSV this is the whole log, and making links that no one follows would take most of the time.
    linked = query.form == "html"
    for when, visitor, first, last, referrer, count, seconds, began in visits.iter_rows():
        name = visit_name(visitor, began)
        if linked:
            pages, link = (query.page(first), query.page(last)), Hyperlink(name, query.link("log", visit=name))
            yield when, visit.visitor(query, visitor), *pages, referrer, count, seconds, link
        else:
            yield when, f"{visitor:016x}", first, last, referrer, count, seconds, name


PAGE = DashboardPage(
    "log",
    "The log",
    "Who came, and what did each of them do?",
    answer,
    parameters=("page", "exact", "visitor", "before", "visit"),
)
