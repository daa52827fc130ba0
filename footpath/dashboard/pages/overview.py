"""The Overview page: totals, traffic over time, and the top pages and referrers."""

import time
from typing import Any

import polars as pl

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.result import Figure, Result
from footpath.dashboard.data.traffic import ACTIVE_SECONDS
from recommender.analysis.formats import Kind
from recommender.analysis.report import Column, Hyperlink, Table, counted
from recommender.trails import changes

_NOW_SECONDS = 5 * 60
_SHOWN = 7
_DAY = 24 * 3600 * 1_000_000
_MEASURES: dict[str, tuple[str, Kind]] = {
    "visitors": ("Visitors", "count"),
    "visits": ("Visits", "count"),
    "views": ("Views", "count"),
    "active_time": ("Active time", "seconds"),
}


def answer(query: Query) -> Result:
    drawn = query.choice("chart", _MEASURES)
    views, span = query.views, query.span
    if views.is_empty():
        return query.no_views()
    totals, before = _totals(views), _totals_before(query)
    pages = query.kept("pages", lambda: traffic.by_page(views))
    unit, series = query.kept("over time", lambda: traffic.over_time(views, span, query.history.newest))
    present = _present(query.history.trails.views)
    figures = [
        Figure(
            label,
            totals[name],
            kind,
            "per view" if kind == "seconds" else "",
            before.get(name),
            query.link("overview", chart=name),
            name == drawn,
        )
        for name, (label, kind) in _MEASURES.items()
    ]
    figures.append(Figure("Here now", present.height, note="in the last 5 minutes", to=query.link("log")))
    columns = [Column(unit.title(), "time"), *(Column(*measure) for measure in _MEASURES.values())]
    return Result(
        f"{counted(totals['visitors'], 'visitor')} made {counted(totals['visits'], 'visit')}. "
        f"The most visited page was “{query.title(pages['url'][0])}”.",
        [
            traffic.chart(_MEASURES[drawn][0], unit, series, drawn, span, query.history.newest),
            Table("Over time", columns, series.rows()),
            *([_present_pages(query, present)] if present.height else []),
            _ranking(query, "Top pages", pages, "visitors", "Visitors"),
            _referrers(query),
            _ranking(query, "Entry pages", pages, "entries", "Visits"),
            _ranking(query, "Exit pages", pages, "exits", "Visits"),
        ],
        figures,
        _caveats(views, span.days),
        template="charted.html",
        refresh_seconds=15,
    )


def _caveats(views: pl.DataFrame, days: int) -> list[str]:
    # Only the tracker counts scrolls.
    tracked = views["scrolls"].is_not_null()
    notes = []
    if (~tracked & views["active_ms"].is_not_null()).any():
        notes.append("For imported views, active time is estimated from the gap to the next request.")
    if days > 1 and (tracked & ~views["remembered"]).any():
        notes.append("An anonymous visitor counts anew each day.")
    return notes


def _totals(views: pl.DataFrame) -> dict[str, Any]:
    # Equal values are adjacent, so counting changes is a quicker way to count distinct ones.
    totals = views.select(
        visitors=changes("person").sum(),
        visits=changes("visit").sum(),
        views=pl.len(),
        active_time=ACTIVE_SECONDS.mean(),
    )
    return totals.row(0, named=True)


def _totals_before(query: Query) -> dict[str, Any]:
    """Return the totals of the previous period of equal length, or nothing if the log is too short."""
    span, history = query.span, query.history
    start, end = (edge - span.days * _DAY for edge in (span.start, min(span.end, history.newest + 1)))
    if history.oldest > start + _DAY // 24:
        return {}
    views = history.trails.views.select("person", "visit", "active_ms", "time")
    return _totals(views.filter(pl.col("time").is_between(start, end, closed="left")))


def _present(views: pl.DataFrame) -> pl.DataFrame:
    """Return the latest view of each visitor who is active now."""
    now, last_seen = time.time_ns() // 1000, pl.col("time") + 1000 * pl.col("active_ms").fill_null(0).cast(pl.Int64)
    recent = views.select("person", "url", "time", "active_ms").filter(
        last_seen > now - _NOW_SECONDS * 1_000_000, pl.col("time") <= now
    )
    return recent.unique("person", keep="last")


def _present_pages(query: Query, present: pl.DataFrame) -> Table:
    pages = present.group_by("url").len().sort("len", "url", descending=[True, False])
    rows = [(query.page(url), number) for url, number in query.leading(pages, 3).rows()]
    more = [Hyperlink("Follow them in the log", query.link("log"))]
    return Table("On the site now", [Column("Page"), Column("Visitors", "count")], rows, bars=1, more=more)


def _ranking(query: Query, title: str, pages: pl.DataFrame, by: str, label: str) -> Table:
    ranked = pages.select("url", by).filter(pl.col(by) > 0).sort(by, descending=True, maintain_order=True)
    rows = [(query.page(url), number) for url, number in query.leading(ranked, _SHOWN).rows()]
    more = [Hyperlink("All pages", query.link("pages", sort=by))]
    return Table(title, [Column("Page"), Column(label, "count")], rows, bars=1, half=True, more=more)


def _referrers(query: Query) -> Table:
    entries = query.views.select("entry", "referrer").filter("entry")
    hosts = entries.group_by("referrer").len().sort("len", "referrer", descending=[True, False])
    rows = [(host or "Direct or unknown", number) for host, number in query.leading(hosts, 10).rows()]
    empty = "No visit named another site as its way in. A log in Common format never does."
    columns = [Column("Site"), Column("Visits", "count")]
    return Table("Referrers", columns, rows if hosts["referrer"].count() else [], empty=empty, bars=1, half=True)


PAGE = DashboardPage("overview", "Overview", "How much is the site used, and what for?", answer)
