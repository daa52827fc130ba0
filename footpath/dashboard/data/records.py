"""Reads the whole records of chosen views from the store, for what the tables do not hold."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.loader import PARTITION_VIEWS
from footpath.dashboard.data.partition import TAG
from footpath.dashboard.data.selection import Selection, fetch
from recommender.view import SECOND_US


class VisitRecords(NamedTuple):
    views: pl.DataFrame  # in order, with `page`, `step` and `interest`
    failures: pl.DataFrame


def records(selection: Selection, most: int) -> Iterator[pl.DataFrame]:
    """Yield the latest of the chosen views, a period at a time."""
    wanted = selection.views.select("time", "visitor", "tag").top_k(most, by="time").collect()
    for start, end in selection.history.reader.periods(PARTITION_VIEWS):
        if (part := wanted.filter(pl.col("time").is_between(start, end, closed="left"))).height:
            yield (
                _stored(selection.history, part)
                .join(part, ["visitor", "tag"], "semi", maintain_order="left")
                .drop("tag")
            )


def _stored(history: History, views: pl.DataFrame) -> pl.DataFrame:
    """Return all records from the time of the first of these views to that of the last, with their `tag`."""
    times = views["time"].to_numpy()
    return history.reader.between(int(times.min()), int(times.max()) + 1).with_columns(tag=TAG)


def visit_name(visitor: int, began: int) -> str:
    """Name a visit by its visitor and first second, which outlast its id."""
    return f"{visitor:016x}{began // SECOND_US % 2**64:016x}"


def find_visit(history: History, name: bytes) -> VisitRecords | None:
    """Find a visit by its name, or by the id of any of its views."""
    visitor, second = pl.lit(int.from_bytes(name[:8]), pl.UInt64), int.from_bytes(name[8:], signed=True)
    tables, began, last = history.tables(), pl.col("began") // SECOND_US, pl.col("last") // SECOND_US
    named = tables.visits.filter(pl.col("visitor") == visitor, began <= second, last >= second, pl.col("views") > 0)
    for visit in named.select("visit").tail(1).collect()["visit"]:
        return _read(history, visit)
    tagged = tables.views.filter(tag=pl.DataFrame({"view": [name]}).select(TAG).item())
    for visit in tagged.select("visit").collect()["visit"]:
        if (found := _read(history, visit)) and name in found.views["view"]:
            return found
    return None


def _read(history: History, visit: int) -> VisitRecords | None:
    tables = history.tables()
    known = fetch(tables.views.filter(visit=visit).select("time", "visitor", "tag", "page", "step", "interest"))
    failed = tables.failures.filter(visit=visit).select("time", "visitor").collect()
    views = _stored(history, pl.concat([known.select(failed.columns), failed]))
    good = known.drop("time").join(views, ["visitor", "tag"], maintain_order="left")
    failures = views.filter(pl.col("status") >= 400).join(failed, failed.columns, "semi", maintain_order="left")
    return VisitRecords(good.with_columns(pl.col("interest") / 10), failures.drop("tag")) if good.height else None
