"""Counts visits by the values of a filter, so that a row's figure is what filtering by that row gives."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from footpath.dashboard.data.filters import FILTERS
from footpath.dashboard.data.reaching import GoalTest
from footpath.dashboard.data.selection import Selection
from footpath.dashboard.data.tally import Tally
from footpath.dashboard.data.traffic import VISIT_MEANS, add_visits
from recommender.analysis.faults.evidence import is_first


def breakdowns(selection: Selection, filters: Iterable[str], goal: GoalTest | None = None) -> dict[str, pl.DataFrame]:
    """For each filter, return its `value`s with `visits`, `bounce_rate`, `visit_length` and `converted`, most first."""
    counted: dict[str, pl.DataFrame] = {}
    found = {}
    for one in (FILTERS[name] for name in filters):
        values = one.values(selection.history)
        if one.of not in counted:
            counted[one.of] = _by_number(selection, one.of, len(values), goal)
        rows = counted[one.of].drop("number").with_columns(value=values.gather(counted[one.of]["number"]))
        rows = rows.drop_nulls("value")
        # Filters ignore case, so spellings are one row, under the commonest.
        key = pl.col("value").str.to_lowercase() if one.of in ("traits", "action") else pl.col("value")
        rows = rows.group_by("value").sum().sort("visits", "value", descending=[True, False])
        rows = rows.group_by(key.alias("key")).agg(pl.first("value"), pl.exclude("value").sum())
        rows = rows.select("value", "visits", *VISIT_MEANS, "converted")
        found[one.name] = rows.sort("visits", "value", descending=[True, False])
    return found


def _by_number(selection: Selection, of: str, size: int, goal: GoalTest | None) -> pl.DataFrame:
    # Clicks are most of the actions, and no filter lists them.
    listed, tally = (selection.history.names.actions["kind"] != "clicks").to_numpy(), Tally(size)
    for portion in selection.portions:
        period = portion.period
        if of == "action":
            done = replace(portion, rows=None).actions(listed, "visit").filter(is_first("visit", "action"))
            done = done.filter(portion.chosen[done["visit"].to_numpy()])
            visits, numbers = done["visit"], done["action"].to_numpy()
        else:
            visits, numbers = pl.Series(portion.chosen).arg_true(), portion.visits(of)[of].to_numpy()
        add_visits(tally, numbers, period.visits.select("steps", "length_ms", rows=visits))
        tally.count("converted", numbers[goal.visits(period).take(visits.to_numpy())] if goal else numbers[:0])
    return tally.table("number", "visits")
