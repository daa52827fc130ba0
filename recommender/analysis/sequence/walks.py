"""A sequence model's input: walks, which are trails padded to one length, from a sample of bounded size."""

import numpy as np

from recommender.analysis.source import TrailSet
from recommender.arrays import Flags, Ints
from recommender.errors import FootpathError

END = -1  # the padding
MAX_STEPS = 20  # of each trail
MIN_TRAILS = 50


def taken(walks: Ints) -> Flags:
    """Return a mask of the steps that are not padding. Column 0 is the step from the first page to the second."""
    return np.asarray(walks[:, 1:] != END)


class Sample:
    """A random sample of trails of two pages or more, with about `max_steps` steps at most. A third is held out.

    `chosen`, `training` and `held_out` are indexes of trails. With `one_each`, no visitor gives more than one.
    """

    def __init__(self, trails: TrailSet, max_steps: int, rng: np.random.Generator, *, one_each: bool = False) -> None:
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
        self._trails = trails
        self.chosen = moving[: max(MIN_TRAILS, int((steps[moving].cumsum() <= max_steps).sum()))]
        self.held_out, self.training = np.split(self.chosen, [len(self.chosen) // 3])

    def walks(self, chosen: Ints) -> Ints:
        """Return a row for each of these trails: its first states, padded with END."""
        states, starts = self._trails.states, self._trails.starts
        places = starts[chosen, None] + np.arange(min(MAX_STEPS + 1, int(self._trails.lengths.max())))
        return np.where(places < starts[chosen + 1, None], states.take(places, mode="clip"), END).astype(np.int32)
