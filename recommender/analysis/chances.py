"""The chance that a visit goes on to a goal, from an absorbing Markov chain (Kemeny and Snell, 1960).

Pages are its states, and a visit ends in one of two others: it reaches the goal, or leaves. With Q the steps between
pages and r those to the goal, the chances are h = N r, where N = (I - Q)⁻¹. The chance of any set of arrivals, such as
those by one link, is the mean of h over their next steps. Its variance follows by the delta method.
"""

import numpy as np
import polars as pl
from scipy import sparse

from recommender.analysis.faults.evidence import wilson_lower_bound
from recommender.arrays import Floats, Ints

GOAL, LEFT = -1, -2  # in place of a next page
MOST_STATES = 600  # the rarer pages share one more, and each is told apart by its own next steps
_AT_ONCE = 2000


class AbsorbingChain:
    def __init__(self, moves: pl.DataFrame) -> None:
        """`moves` has the number of `steps` from each `page` to each `next`."""
        self.moves = moves
        always = (pl.col("next") == GOAL).all()
        pages = moves.group_by("page").agg(pl.sum("steps"), always=always).sort("steps", "page", descending=True)
        own = pages.filter(~pl.col("always")).head(MOST_STATES)["page"].to_numpy()
        # The states are those pages, all other pages, leaving and the goal. The last two index themselves.
        size = self._size = len(own) + 1
        self._states = np.full(int(pages["page"].to_numpy().max(initial=0)) + 3, size - 1)
        self._states[own] = np.arange(len(own))
        self._states[[*pages.filter("always")["page"], GOAL]] = size + 1
        self._states[LEFT] = size
        moves = moves.filter(self._states[moves["page"].to_numpy()] < size)
        counts = self._counts(self._states[moves["page"].to_numpy()], moves, size)
        self._steps = np.maximum(counts.sum(axis=1), 1)
        shares = counts.toarray() / self._steps[:, None]
        self._visits: Floats = np.linalg.inv(np.eye(size) - shares[:, :size])
        self._chances: Floats = np.append(self._visits @ shares[:, -1], [0, 1]).clip(0, 1).round(12)
        self._variances = self._next_step(counts)[1] / self._steps

    def estimated_size(self) -> float:
        """In bytes, as for a table."""
        return self.moves.estimated_size() + self._visits.nbytes + self._states.nbytes

    def of_pages(self, pages: list[int] | None = None) -> pl.DataFrame:
        moves = self.moves if pages is None else self.moves.filter(pl.col("page").is_in(pages))
        return self.of_arrivals(moves)

    def of_arrivals(self, moves: pl.DataFrame, *by: str) -> pl.DataFrame:
        """Return `steps`, `chance` and its 95 % interval, `low` to `high`, for each `page` and value of `by`."""
        moves = moves.sort("page", *by)
        group = moves.select(pl.struct("page", *by).rle_id()).to_series()
        groups = moves.select("page", *by).filter(group.is_first_distinct())
        counts = self._counts(group.to_numpy(), moves, groups.height)
        steps, (chance, spread) = counts.sum(axis=1), self._next_step(counts)
        state = self._state(groups["page"].to_numpy())
        variance = spread / steps
        for start in range(0, groups.height, _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            # How often each state is met from there on, which is how much its own error counts.
            ahead = counts[rows][:, : self._size] @ self._visits / steps[rows, None]
            own = np.minimum(state[rows], self._size - 1)
            again = ahead[np.arange(len(ahead)), own] / self._steps[own]
            variance[rows] += ahead**2 @ self._variances + 2 * again * spread[rows]
        # Wilson's interval, for as many tries as would give that variance.
        tries = np.maximum(chance * (1 - chance) / variance, steps * ((chance == 0) | (chance == 1)))
        found = pl.DataFrame({"hits": chance * tries, "misses": (1 - chance) * tries, "tries": tries}).select(
            steps=pl.Series(steps),
            chance=pl.Series(chance),
            low=wilson_lower_bound("hits", "tries").clip(0, pl.Series(chance)),
            high=(1 - wilson_lower_bound("misses", "tries")).clip(pl.Series(chance), 1),
        )
        return groups.hstack(found)

    def _state(self, pages: Ints) -> Ints:
        known = len(self._states) - 2
        state: Ints = np.where(pages < known, self._states[np.minimum(pages, known - 1)], self._size - 1)
        return state

    def _counts(self, group: Ints, moves: pl.DataFrame, groups: int) -> sparse.csr_array:
        places = group, self._state(moves["next"].to_numpy())
        return sparse.csr_array((moves["steps"].to_numpy(), places), (groups, self._size + 2))

    def _next_step(self, counts: sparse.csr_array) -> tuple[Floats, Floats]:
        """Return the mean and the variance of the chance after one step."""
        steps = np.maximum(counts.sum(axis=1), 1)
        mean = (counts @ self._chances / steps).clip(0, 1)
        squares = np.maximum(counts @ self._chances**2 - steps * mean**2, 0)
        # One more step that ends the visit, so that a few steps that agree do not look certain.
        return mean, (squares + mean * (1 - mean)) / (steps + 1) + 1e-18
