"""Counts the visits that reach goals: in all, through a funnel, and step by step for the Markov chain."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from footpath.dashboard.data.reaching import NEVER, GoalTest
from footpath.dashboard.data.selection import Piece, Selection
from recommender.analysis.chances import GOAL, LEFT, AbsorbingChain
from recommender.trails import nearby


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
    reached = [piece.chosen & goal.visits(piece.period) for piece in selection.pieces]
    return Conversions(
        selection.people(reached),
        sum(int(visits.sum()) for visits in reached),
        sum(int(piece.chosen.sum()) for piece in selection.pieces),
        sum(int((piece.chosen & ~goal.can_tell(piece.period)).sum()) for piece in selection.pieces),
    )


def funnel(selection: Selection, steps: Sequence[GoalTest]) -> list[int | None]:
    """Count the visits that took each step after those before it. From a step that no visit can show, it is None."""
    counts, known = np.zeros(len(steps), int), np.zeros(len(steps), bool)
    for piece in selection.pieces:
        moments = None
        for number, step in enumerate(steps):
            moments = step.first(piece.period, moments)
            counts[number] += (piece.chosen & (moments < NEVER)).sum()
            known[number] = known[number] or (piece.chosen & step.can_tell(piece.period)).any()
    return [int(count) if told else None for count, told in zip(counts, np.logical_and.accumulate(known), strict=True)]


def steps_towards(piece: Piece, goal: GoalTest, *columns: str) -> pl.DataFrame:
    """Return the steps of whole visits up to the goal, with these columns, `page`, `converts` and `next`.

    `next` is a page, GOAL or LEFT.
    """
    steps = piece.views("row", "visit", "step", "page", *columns, whole=True).filter("step")
    moment = pl.Series(goal.first(piece.period)).gather(steps["visit"])
    steps = steps.with_columns(converts=moment < NEVER).filter(2 * pl.col("row") <= moment)
    end = pl.when("converts").then(GOAL).otherwise(LEFT)
    return steps.with_columns(next=pl.coalesce(nearby("page", 1).cast(pl.Int32), end))


def chain(selection: Selection, goal: GoalTest) -> AbsorbingChain:
    by = ("page", "next")
    return AbsorbingChain(selection.summed(lambda piece: steps_towards(piece, goal).group_by(by).len("steps"), *by))


def link_steps(selection: Selection, goal: GoalTest, sources: Iterable[int]) -> pl.DataFrame:
    """Count the `steps` that followed the links of these pages, by `previous`, `link`, `page` and `next`."""
    by, from_there = ("previous", "link", "page", "next"), pl.col("previous").is_in(list(sources))

    def count(piece: Piece) -> pl.DataFrame:
        steps = steps_towards(piece, goal, "previous", "link", "back", "suggested")
        return steps.filter(from_there, IS_BY_LINK).group_by(by).len("steps")

    return selection.summed(count, *by)


IS_BY_LINK = pl.col("previous").is_not_null() & ~pl.col("back") & pl.col("suggested").is_null()
