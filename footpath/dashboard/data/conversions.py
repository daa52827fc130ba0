"""Counts the visits that reach goals: in all, through a funnel, and step by step for the Markov chain."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from footpath.dashboard.data.period import Period
from footpath.dashboard.data.reaching import NEVER, GoalTest
from footpath.dashboard.data.selection import Portion, Selection
from recommender.analysis.chances import GOAL, LEFT, AbsorbingChain
from recommender.arrays import Flags


class Conversions(NamedTuple):
    visitors: int
    visits: int
    of: int
    untold: int  # visits that could not have shown the goal

    @property
    def is_known(self) -> bool:
        return self.untold < self.of

    @property
    def rate(self) -> float | None:
        return self.visits / self.of if self.is_known else None


def conversions(selection: Selection, goal: GoalTest) -> Conversions:
    reached = [portion.chosen & goal.visits(portion.period) for portion in selection.portions]
    return Conversions(
        selection.people(reached),
        sum(int(visits.sum()) for visits in reached),
        sum(int(portion.chosen.sum()) for portion in selection.portions),
        sum(int((portion.chosen & ~goal.can_tell(portion.period)).sum()) for portion in selection.portions),
    )


def funnel(selection: Selection, steps: Sequence[GoalTest]) -> list[int | None]:
    """Count the visits that took each step after those before it. From a step that no visit can show, it is None."""
    counts, known = np.zeros(len(steps), int), np.zeros(len(steps), bool)
    for portion in selection.portions:
        moments = None
        for number, step in enumerate(steps):
            moments = step.first(portion.period, moments)
            counts[number] += (portion.chosen & (moments < NEVER)).sum()
            known[number] = known[number] or (portion.chosen & step.can_tell(portion.period)).any()
    return [int(count) if told else None for count, told in zip(counts, np.logical_and.accumulate(known), strict=True)]


def steps_towards(portion: Portion, goal: GoalTest, visits: Flags | None = None) -> pl.DataFrame:
    """Return the steps of whole visits up to the goal: `row`, `page`, `converts` and `next`, a page, GOAL or LEFT."""
    period, first = portion.period, goal.first(portion.period)
    last_row = np.where(portion.chosen if visits is None else portion.chosen & visits, first // 2, -1)
    row = np.flatnonzero(
        period.views.array("step") & (np.arange(period.views.height, dtype=np.int32) <= period.per_view(last_row))
    )
    visit, page = period.views.array("visit").take(row), period.views.array("page").take(row).astype(np.int32)
    converts, following = (first < NEVER).take(visit), np.roll(page, -1)
    ends = np.flatnonzero(np.append(visit[1:] != visit[:-1], True)[: len(row)])
    following[ends] = np.where(converts[ends], GOAL, LEFT)
    return pl.DataFrame({"row": row, "page": page.astype(np.uint32), "converts": converts, "next": following})


def link_arrivals(portion: Portion, goal: GoalTest, wanted: Flags, visits: Flags | None = None) -> pl.DataFrame:
    """Return the `steps_towards` the goal that came by a link, with `previous` and `link`, on the `wanted` views."""
    views = portion.period.views
    wanted = wanted & (views["previous"].is_not_null() & ~views["back"] & views["suggested"].is_null()).to_numpy()
    having = np.zeros(portion.period.visits.height, bool)
    having[views.array("visit").take(np.flatnonzero(wanted))] = True
    steps = steps_towards(portion, goal, having if visits is None else having & visits)
    steps = steps.filter(wanted.take(steps["row"].to_numpy()))
    return steps.hstack(views.select("visit", "previous", "link", rows=steps["row"]))


def chain(selection: Selection, goal: GoalTest) -> AbsorbingChain:
    def count(portion: Portion) -> pl.DataFrame:
        steps = steps_towards(portion, goal)
        # Sorting is quicker than grouping, and twice as quick again in 32 bits.
        width = selection.history.names.pages.height - LEFT
        keys = steps["page"].to_numpy().astype(np.int64) * width + (steps["next"].to_numpy() - LEFT)
        keys, times = np.unique(keys.astype(np.uint32) if width < 2**16 else keys, return_counts=True)
        page, following = np.divmod(keys.astype(np.int64), width)
        return pl.DataFrame(
            {"page": page.astype(np.uint32), "next": (following + LEFT).astype(np.int32), "steps": times}
        )

    return AbsorbingChain(selection.summed(count, "page", "next"))


def link_steps(selection: Selection, goal: GoalTest, wanted: Callable[[Period], Flags]) -> pl.DataFrame:
    """Count the `steps` that followed some links, by `previous`, `link`, `page` and `next`."""
    by = ("previous", "link", "page", "next")
    return selection.summed(
        lambda portion: link_arrivals(portion, goal, wanted(portion.period)).group_by(by).len("steps"), *by
    )
