"""The Overview page: totals, traffic over time, and the top pages, sources, devices and goals."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from footpath.dashboard.data import traffic
from footpath.dashboard.data.goal_query import Conversions, GoalQuery
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.selection import fetch
from footpath.dashboard.pages import dimensions, towards
from footpath.dashboard.pages.dimensions import ACTIONS, PLACES, SHOWN, SOFTWARE, SOURCES, Dimension
from recommender.analysis.formats import Kind, counted
from recommender.analysis.report import Figure, Report, Tabs
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.view import DAY_US, HOUR_US, SECOND_US

_NOW = 5 * 60 * SECOND_US
_MEASURES: dict[str, tuple[str, Kind]] = {
    "visitors": ("Visitors", "count"),
    "visits": ("Visits", "count"),
    "views": ("Views", "count"),
    "active_time": ("Active time", "seconds"),
    "bounce_rate": ("Bounce rate", "share"),
    "visit_length": ("Visit length", "seconds"),
    "scroll_depth": ("Scroll depth", "share"),
}
_FILTERS = tuple(dict.fromkeys(one.filter for one in (*SOURCES, *SOFTWARE, *PLACES, *ACTIONS)))
_UNKNOWN = "Unknown: only the tracker can tell, and it did not for these visits."


class _Counts(NamedTuple):
    totals: dict[str, Any]
    before: dict[str, Any]
    series: pl.DataFrame
    pages: pl.DataFrame
    by_filter: dict[str, pl.DataFrame]
    goals: dict[str, Conversions]


def answer(query: Query) -> Report:
    drawn = query.choice("chart", _MEASURES)
    if not query.selection.size:
        return query.no_views()
    counts = query.cached("overview", lambda: _count(query))
    totals, pages, present = counts.totals, counts.pages, _present(query)
    figures = [
        Figure(
            label,
            totals[name],
            kind,
            "per view" if name == "active_time" else "",
            counts.before.get(name),
            query.link("overview", chart=name),
            name == drawn,
            falling_is_good=name == "bounce_rate",
        )
        for name, (label, kind) in _MEASURES.items()
    ]
    figures.append(Figure("Here now", present.height, note="in the last 5 minutes", to=query.link("log")))
    columns = [Column(query.span.unit.title(), "time"), *(Column(*measure) for measure in _MEASURES.values())]
    return Report(
        f"{counted(totals['visitors'], 'visitor')} made {counted(totals['visits'], 'visit')}. "
        f"The most visited page was “{query.title(pages['url'][0])}”.",
        [
            query.time_chart(*_MEASURES[drawn], counts.series, drawn),
            Table("Over time", columns, counts.series.select("start", *_MEASURES).rows()),
            *([_present_pages(query, present)] if present.height else []),
            _ranking(query, "Top pages", pages, "visitors", "visited"),
            _tabs(query, counts, SOURCES),
            _ranking(query, "Entry pages", pages, "entries", "entry"),
            _ranking(query, "Exit pages", pages, "exits", "exit"),
            _tabs(query, counts, SOFTWARE),
            _tabs(query, counts, PLACES),
            _goals(query, counts.goals),
            _tabs(query, counts, ACTIONS),
        ],
        figures,
        [*_caveats(totals, query.span.days), *_unmet(query, counts.goals)],
        template="charted.html",
        refresh_seconds=15,
    )


def _wanted_goal(query: Query) -> str:
    return next((one.value for one in query.conditions if one.name == "goal" and not one.negated), "")


def _count(query: Query) -> _Counts:
    selection, wanted = query.selection, _wanted_goal(query)
    goals = {
        name: GoalQuery(query.candidates(name) if name == wanted else selection, goal)
        for name, goal in query.goals.items()
    }
    aim = goals.get(wanted)
    return _Counts(
        traffic.totals(selection),
        _totals_before(query),
        traffic.over_time(selection, query.span),
        traffic.by_page(selection).select("url", "visitors", "entries", "exits").collect(),
        traffic.breakdowns(aim.selection, _FILTERS, aim.converts) if aim else traffic.breakdowns(selection, _FILTERS),
        {name: goal.conversions() for name, goal in goals.items()},
    )


def _caveats(totals: dict[str, Any], days: int) -> list[str]:
    notes = []
    if totals["estimated"]:
        notes.append("For imported views, active time is estimated from the gap to the next request.")
    if days > 1 and totals["anonymous"]:
        notes.append("An anonymous visitor counts anew each day.")
    if unknown := totals["visits"] - totals["actions_known"]:
        notes.append(f"Outbound links, downloads and events are unknown for {counted(unknown, 'visit')}.")
    return notes


def _totals_before(query: Query) -> dict[str, Any]:
    """Return the totals of the previous period of equal length, or nothing if the log is too short."""
    span, history = query.span, query.history
    start, end = (edge - span.days * DAY_US for edge in (span.start, min(span.end, history.newest + 1)))
    return {} if history.oldest > start + HOUR_US else traffic.totals(query.select(start, end))


def _present(query: Query) -> pl.DataFrame:
    """Return the page of each visitor who is active now."""
    now = time.time_ns() // 1000
    last_seen = pl.col("time") + 1000 * pl.col("active_ms").fill_null(0).cast(pl.Int64)
    recent = query.select(now - DAY_US, now + SECOND_US).views.filter(last_seen > now - _NOW)
    return fetch(recent.sort("time", "row").select("visitor", url="page").unique("visitor", keep="last"))


def _present_pages(query: Query, present: pl.DataFrame) -> Table:
    pages = present["url"].value_counts().sort("count", "url", descending=[True, False])
    rows = [(query.page(url), number) for url, number in query.leading(pages, 3).rows()]
    more = [Hyperlink("Follow them in the log", query.link("log"))]
    return Table("On the site now", [Column("Page"), Column("Visitors", "count")], rows, bars=1, more=more)


def _ranking(query: Query, title: str, pages: pl.DataFrame, by: str, filter_name: str) -> Table:
    ranked = pages.select("url", by).filter(pl.col(by) > 0).sort(by, descending=True, maintain_order=True)
    rows = [
        (dimensions.page_filter(query, "overview", filter_name, url) if query.form == "html" else url, number)
        for url, number in query.leading(ranked, SHOWN).rows()
    ]
    columns = [Column("Page"), Column("Visitors" if by == "visitors" else "Visits", "count")]
    return Table(title, columns, rows, bars=1, half=True, more=[Hyperlink("All pages", query.link("pages", sort=by))])


def _tabs(query: Query, counts: _Counts, group: Sequence[Dimension]) -> Tabs:
    tables = []
    for dimension in group:
        rows, columns = dimensions.rows_of(dimension, counts.by_filter[dimension.filter]), [Column("Visits", "count")]
        if _wanted_goal(query):
            rows = rows.filter(pl.col("converted") > 0).sort("converted", descending=True, maintain_order=True)
            rows = rows.select("value", "converted", rate=pl.col("converted") / pl.col("visits"))
            columns.append(Column("Conversion", "share"))
        elif query.form == "html" and not query.text("table"):
            rows = rows.select("value", "visits")
        else:
            rows = rows.drop("converted")
            columns += [Column(*_MEASURES[name]) for name in ("bounce_rate", "visit_length")]
        if dimension.filter in ("took", "event") and not counts.totals["actions_known"]:
            rows, dimension = rows.clear(), dimension._replace(empty=_UNKNOWN)
        tables.append(dimensions.table(query, "overview", dimension, rows, columns))
    return Tabs(tables)


def _unmet(query: Query, goals: dict[str, Conversions]) -> list[str]:
    at_zero = (query.goals[name] for name, found in goals.items() if found.is_known and not found.visits)
    return [warning for goal in at_zero if (warning := towards.unmet_warning(query, goal))]


def _goals(query: Query, goals: dict[str, Conversions]) -> Table:
    rows = [
        (
            Hyperlink(name, query.filtered("overview", "goal", name, towards=None)),
            found.visits if found.is_known else None,
            found.rate,
        )
        for name, found in sorted(goals.items(), key=lambda goal: -goal[1].visits)
    ]
    more = [Hyperlink("Goals and funnels" if rows else "Set a goal", query.link("goals"))]
    columns = [Column("Goal"), Column("Visits", "count"), Column("Conversion", "share")]
    empty = "A goal is what the site is for: a page, a link or download, or an event."
    return Table("Goals", columns, rows, empty=empty, shown=SHOWN, bars=1, half=True, more=more)


PAGE = DashboardPage("overview", "Overview", "How much is the site used, and what for?", answer, parameters=("chart",))
