"""Reads the whole records of chosen views from the store, for what the compact columns do not hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.period import SECOND, TAG, Period
from footpath.dashboard.data.selection import Portion


class VisitRecords(NamedTuple):
    views: pl.DataFrame  # in order, with the period's `page`, `step` and `interest`
    failures: pl.DataFrame


def records(history: History, portions: Sequence[Portion]) -> Iterator[pl.DataFrame]:
    """Yield the chosen views of each portion."""
    for portion in portions:
        if (wanted := portion.views("second", "tag", "person")).height:
            seconds = wanted["second"].to_numpy()
            views = history.reader.between(int(seconds.min()) * SECOND, (int(seconds.max()) + 1) * SECOND)
            wanted = wanted.select("tag", visitor=history.names.people["visitor"].gather(wanted["person"]))
            yield views.with_columns(tag=TAG).join(wanted, wanted.columns, "semi", maintain_order="left").drop("tag")


def visit_name(visitor: int, began: int) -> str:
    """Name a visit by its visitor and first second, which outlast its number."""
    return f"{visitor:016x}{began % 2**64:016x}"


def find_visit(history: History, name: bytes) -> VisitRecords | None:
    """Find a visit by its name, or by the id of any of its views."""
    visitor, second = int.from_bytes(name[:8]), int.from_bytes(name[8:], signed=True)
    person = history.names.people.select(pl.arg_where(pl.col("visitor") == pl.lit(visitor, pl.UInt64))).to_series()
    tag = pl.DataFrame({"view": [name]}).select(TAG).item()
    for period in reversed(history.periods):
        if len(person):
            visits = period.visits
            began = (visits["person"] == person[0]) & (visits["began"] <= second) & (visits["views"] > 0)
            for visit in (began & (visits["last"] // SECOND >= second)).arg_true().reverse():
                return _read(history, period, visit)
        for visit in period.views.column("visit", period.views["tag"] == tag):
            if (found := _read(history, period, visit)) and name in found.views["view"]:
                return found
    return None


def _read(history: History, period: Period, visit: int) -> VisitRecords | None:
    known = period.views.select("tag", "page", "step", "interest", rows=period.views["visit"] == visit)
    failed = period.failures.column("time", period.failures["visit"] == visit).to_list()
    person, began, last = period.visits.select("person", "began", "last", rows=pl.Series([visit])).row(0)
    visitor = pl.lit(history.names.people["visitor"][person], pl.UInt64)
    views = history.reader.between(min([began * SECOND, *failed]), max([last, *failed]) + 1)
    views = views.filter(pl.col("visitor") == visitor)
    good = known.join(views.with_columns(tag=TAG), "tag", maintain_order="left")
    if good.is_empty():
        return None
    failures = views.filter(pl.col("status") >= 400, pl.col("time").is_in(failed))
    return VisitRecords(good.with_columns(pl.col("interest") / 10), failures)
