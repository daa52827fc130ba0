"""Counts the visits that reach goals: in all, through a funnel, and step by step for the Markov chain."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.selection import Selection, count, fetch
from recommender.analysis.chances import GOAL, LEFT

BY_LINK = pl.col("previous").is_not_null() & ~pl.col("back") & pl.col("suggested").is_null()


class Conversions(NamedTuple):
    visitors: int
    visits: int
    of: int
    unknown: int  # visits that could not have shown the goal

    @property
    def is_known(self) -> bool:
        return self.unknown < self.of

    @property
    def rate(self) -> float | None:
        return self.visits / self.of if self.is_known else None


def conversions(selection: Selection, goal: GoalQuery) -> Conversions:
    counts = goal.marked(selection.visits, selection.tables).select(
        visitors=pl.col("visitor").filter("converted").n_unique(),
        visits=pl.sum("converted"),
        of=pl.len(),
        unknown=(~pl.col("is_known")).sum(),
    )
    return Conversions(*counts.collect().row(0))


def funnel(selection: Selection, steps: Sequence[GoalQuery]) -> list[int | None]:
    """Count the visits that took each step after those before it. From a step that no visit can show, it is None."""
    counts: list[int | None] = []
    reached, moment = selection.visits.select("visit", after=-1), pl.col("moment")
    for step in steps:
        # The order of two things done on one view is not known, so either may be first.
        later = step.hits(selection.tables).join(reached, "visit").filter(moment + moment % 2 > pl.col("after"))
        reached = later.group_by("visit").agg(after=moment.min()).collect().lazy()
        if not ((visits := count(reached)) or conversions(selection, step).is_known):
            break
        counts.append(visits)
    return counts + [None] * (len(steps) - len(counts))


def steps_towards(selection: Selection, goal: GoalQuery, *where: pl.Expr) -> pl.LazyFrame:
    """Return the steps of whole visits up to the goal. `converts` is of the visit, and `next` is null at the last."""
    goal_step = pl.col("goal_step")
    reached = goal.hits(selection.tables).group_by("visit").agg(goal_step=pl.min("steps"))
    steps = selection.of_visits(selection.tables.views.filter("step", *where)).join(reached, "visit", "left")
    return steps.filter(goal_step.is_null() | (pl.col("steps") <= goal_step)).with_columns(
        converts=goal_step.is_not_null(), next=pl.when(goal_step.ne_missing(pl.col("steps"))).then("next")
    )


def transitions(selection: Selection, goal: GoalQuery, *where: pl.Expr, by: Sequence[str] = ()) -> pl.DataFrame:
    """Count the `steps` from each `page` to each `next`, which are numbered as the Markov chain takes them."""
    counted = fetch(steps_towards(selection, goal, *where).group_by(*by, "page", "next", "converts").len("steps"))
    number, end = selection.history.number, pl.when("converts").then(GOAL).otherwise(LEFT)
    counted = counted.with_columns(number(pl.col("page")), number(pl.col("next")).fill_null(end))
    return counted.group_by(*by, "page", "next").agg(pl.sum("steps").cast(pl.Int64))
