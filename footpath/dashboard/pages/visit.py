"""Shows one visit as a timeline."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from footpath.dashboard.data.filters import FILTERS
from footpath.dashboard.data.partition import ACTIVE_MS, TRAITS
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.records import VisitRecords, find_visit
from recommender.analysis.formats import counted, moment, written
from recommender.analysis.report import Figure, Report
from recommender.analysis.tables import Cell, Column, Hyperlink, Table
from recommender.errors import FootpathError
from recommender.models import patterns
from recommender.view import EventValue

_TOTAL_SECONDS = pl.when(pl.col("active_ms").count() > 0).then(ACTIVE_MS.sum() / 1000)
_COLUMNS = (
    Column("Time", "time"),
    Column("Page"),
    Column("Reached by"),
    Column("Link id"),
    Column("Status", "count"),
    Column("Active time", "seconds"),
    Column("Scrolls", "count"),
    Column("Depth", "share"),
    Column("Copies", "count"),
    Column("Cached"),
    Column("Interest", "number"),
    Column("Left by"),
    Column("Events"),
)
_PATTERNS = {
    "path": "went straight on to the end",
    "ring": "came round to the first page",
    "loop": "came round to an earlier page",
    "spike": "turned back",
}


def visitor(query: Query, pseudonym: int) -> Hyperlink:
    name = f"{pseudonym:016x}"
    return Hyperlink(name, query.link("log", visitor=name), name[:8])


def answer(query: Query) -> Report:
    views, failures = _records(query)
    first, when = views.row(0, named=True), moment(views["time"][0], query.zone)
    found = patterns.of_trail(views.filter("step")["page"].to_list(), query.settings.path_min_pages)._asdict()
    # The timeline shows error pages, though no figure counts them.
    timeline = pl.concat([views, failures], how="diagonal").sort("time", maintain_order=True)
    skip, size, more = query.paging("log", timeline.height, 200)
    shown = timeline.slice(skip, size)
    who = visitor(query, first["visitor"])
    kind = "A remembered visitor" if first["remembered"] else "A visitor"
    device = f" on a {first['device']}" if first["device"] else ""
    named = [f"{counted(count, name)} ({_PATTERNS[name]})" for name, count in found.items() if count]
    return Report(
        f"{kind}{device} saw {counted(views['url'].n_unique(), 'page')}, and came in at “{query.title(first['url'])}”.",
        [Table("Timeline", _COLUMNS, [_row(query, view) for view in shown.iter_rows(named=True)], more=more)],
        [
            Figure("Views", views.height),
            Figure("Active time", views.select(_TOTAL_SECONDS).item(), "seconds"),
            Figure("First to last view", (views["time"][-1] - first["time"]) / 1e6, "seconds"),
            Figure("Interest", views.select(pl.mean("interest")).item(), "number", "from 0 to 1"),
        ],
        [*_traits(first), f"Patterns: {', '.join(named) or 'none'}."],
        f"A visit on {when.day} {when:%B %Y} at {when:%H:%M}",
        controls=[Hyperlink("← The log", query.link("log")), Hyperlink(f"All visits by {who.title}", who.to)],
        data={"visitor": who.text, "patterns": found},
        template="visit.html",
    )


def _records(query: Query) -> VisitRecords:
    text = query.text("visit")
    if re.fullmatch(r"[0-9a-f]{32}", text) and (found := find_visit(query.history, bytes.fromhex(text))):
        return found
    raise FootpathError("There is no such visit. Choose one from the log.")


def _traits(first: dict[str, Any]) -> list[str]:
    names = [name for name in TRAITS if first[name] and name != "device"]
    known = [f"{FILTERS[name].label}: {FILTERS[name].shown(first[name])}." for name in names]
    return [" ".join(known)] if known else []


def _row(query: Query, view: dict[str, Any]) -> tuple[Cell, ...]:
    page = query.catalog.get(view["url"])
    outward = [link for link in (page.links if page else ()) if link.id in view["clicks"] and link.url[:1] != "/"]
    return (
        view["time"],
        query.page(view["url"]),
        _reached_by(query, view),
        view["link"],
        view["status"],
        None if view["active_ms"] is None else view["active_ms"] / 1000,
        view["scrolls"],
        None if view["depth"] is None else view["depth"] / 100,
        view["copies"],
        view["cached"],
        view["interest"],
        "; ".join(f"“{link.text}”, to {link.url}" for link in outward) or "; ".join(view["targets"] or ()) or None,
        "; ".join(_event(name, view["values"] or ()) for name in view["events"] or ()) or None,
    )


def _event(name: str, values: Iterable[EventValue]) -> str:
    total = sum(one["value"] for one in values if one["name"] == name)
    return f"{name} ({written(total, 'number')})" if total else name


def _reached_by(query: Query, view: dict[str, Any]) -> str:
    source = view["source"]
    if view["back"]:
        return "Back or Forward"
    if view["suggested"]:
        return f"A suggestion, in the section “{FILTERS['suggested'].shown(view['suggested'])}”"
    if view["link"] and source:
        text = query.link_text(source, view["link"])
        return f"{f'The link “{text}”' if text else 'A link'} on {query.title(source)}"
    if view["step"] is False:
        return "A reload"
    if source:
        return f"From {query.title(source)}"
    return f"From {view['referrer']}" if view["referrer"] else ""
