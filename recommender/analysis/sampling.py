"""Samples whole trails, to bound the time and memory of the analyses that fit a sequence model."""

import numpy as np

from recommender.analysis.sequence.judge import MAX_STEPS
from recommender.analysis.sequence.model import as_walks
from recommender.analysis.source import TrailSet
from recommender.arrays import Ints
from recommender.errors import FootpathError

MIN_TRAILS = 50


def sample(trails: TrailSet, max_steps: int, rng: np.random.Generator, *, one_each: bool = False) -> Ints:
    """Return the indexes of a random sample of trails of two pages or more, with about `max_steps` steps at most.

    With `one_each`, no visitor gives more than one.
    """
    steps = trails.lengths - 1
    moving = rng.permutation(steps.nonzero()[0])
    counted = "trails have"
    if one_each and trails.visitors is not None:
        moving, counted = moving[np.sort(np.unique(trails.visitors[moving], return_index=True)[1])], "visitors saw"
    if len(moving) < MIN_TRAILS:
        raise FootpathError(
            f"Too little data: {len(moving)} {counted} two {trails.unit}s or more. Come back with {MIN_TRAILS}."
        )
    if len(trails.names) < 2:
        raise FootpathError(f"Too little data: the trails never leave one {trails.unit}. Analyse finer ones.")
    return moving[: max(MIN_TRAILS, int((steps[moving].cumsum() <= max_steps).sum()))]


def split(chosen: Ints) -> tuple[Ints, Ints]:
    """Split trails into the training set and the held-out third."""
    return chosen[len(chosen) // 3 :], chosen[: len(chosen) // 3]


def walks_of(trails: TrailSet, chosen: Ints) -> Ints:
    width = min(MAX_STEPS + 1, int(trails.lengths.max()))
    return as_walks(trails.states, trails.starts[chosen], trails.starts[chosen + 1], width)
