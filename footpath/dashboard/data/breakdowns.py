"""Counts visits by the values of a filter, so that a row's figure is what filtering by that row gives."""

from collections.abc import Iterable

import polars as pl

from footpath.dashboard.data.filters import FILTERS
from footpath.dashboard.data.reaching import GoalTest
from footpath.dashboard.data.selection import Piece, Selection
from footpath.dashboard.data.traffic import OF_VISITS, VISIT_MEANS


def breakdowns(selection: Selection, filters: Iterable[str], goal: GoalTest | None = None) -> dict[str, pl.DataFrame]:
    """For each filter, return its `value`s with `visits`, `bounce_rate`, `visit_length` and `converted`, most first."""
    counted: dict[str, pl.DataFrame] = {}
    found = {}
    for one in (FILTERS[name] for name in filters):
        if one.of not in counted:
            counted[one.of] = _by_number(selection, one.of, goal)
        rows = counted[one.of]
        rows = rows.drop("number").with_columns(value=one.values(selection.history).gather(rows["number"]))
        rows = rows.drop_nulls("value")
        # Filters ignore case, so spellings are one row, under the commonest.
        key = pl.col("value").str.to_lowercase() if one.of in ("traits", "action") else pl.col("value")
        rows = rows.group_by("value").sum().sort("visits", "value", descending=[True, False])
        rows = rows.group_by(key.alias("key")).agg(pl.first("value"), pl.exclude("value").sum())
        rows = rows.select("value", "visits", *VISIT_MEANS, "converted")
        found[one.name] = rows.sort("visits", "value", descending=[True, False])
    return found


def _by_number(selection: Selection, of: str, goal: GoalTest | None) -> pl.DataFrame:
    names = selection.history.names
    # Clicks are most of the actions, and no filter lists them.
    listed = names.actions["kind"] != "clicks"

    def count(piece: Piece) -> pl.DataFrame:
        period = piece.period
        if of == "action":
            done = period.actions.select("row", "action", rows=listed.gather(period.actions["action"]))
            pairs = done.select(visit=period.views.column("visit", done["row"]), number="action").unique()
            pairs = pairs.filter(pl.Series(piece.chosen).gather(pairs["visit"]))
        else:
            pairs = piece.visits(of).select(number=of, visit=pl.Series(piece.chosen).arg_true())
        visits = pairs.hstack(period.visits.select("steps", "length_ms", rows=pairs["visit"]))
        visits = visits.with_columns(converted=pl.Series(goal.visits(period)).gather(pairs["visit"]) if goal else False)
        return visits.group_by("number").agg(*OF_VISITS, pl.sum("converted"))

    return selection.summed(count, "number")
