"""Tests whether a subgroup differs day after day, or only on one day or in one burst.

The search takes trails to be independent, but all those of a day follow that day's news. So the step that marks a
subgroup is compared with the others' of the same days, and must still stand out without the days that favour it most.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from recommender.analysis.subgroups.search import MIN_TRAILS, OTHER, Move, Transitions
from recommender.arrays import Flags, Floats, Ints

_LONGEST_BURST = 6  # days, so that no weekday is in one twice
_RUNNERS_UP = 10
_MIN_Z, _MIN_Z_OF_RUNNERS_UP = 3, 4  # standard deviations, with trails as the units
_MIN_T = 2  # with days as the units
_CONTINUITY = 0.5
_MEDIAN_OF_CHI_SQUARE = 0.455


class Habit(NamedTuple):
    move: Move | None
    is_favourite: bool  # if not, the subgroup's score owes much to a burst


class _Rest(NamedTuple):
    """A transition's excess without its best days."""

    best_days: Flags
    days: int
    excess: float
    stands_out: bool  # both by trails and by days


class Recurrence:
    def __init__(self, moves: Transitions, days: Ints) -> None:
        """`days` has the day of each trail. Days without trails are skipped."""
        self._moves = moves
        _, self._days = np.unique(days[moves.trails], return_inverse=True)
        sizes = np.sort(np.unique(days[np.unique(moves.trails)], return_counts=True)[1])
        self._count = len(sizes)
        self._burst = int(np.clip(self._count // 4, 1, _LONGEST_BURST))
        self._is_brief = sizes[:-2].sum() < MIN_TRAILS  # there is no rest to tell a burst from
        # A trail counts once at each page, however often it leaves it.
        stays = moves.trails.astype(np.int64) * len(moves.rows) + moves.rows[moves.cells]
        _, stays, sizes = np.unique(stays, return_inverse=True, return_counts=True)
        self._weights = 1 / sizes[stays]

    def habit(self, members: Flags, by_the_clock: bool) -> Habit | None:
        """Return the step that marks these trails on many days, or None if there is none."""
        moves, inside = self._moves, members[self._moves.trails]
        kept = np.ones(len(inside), bool)
        counts, totals = self._counts(inside), self._counts(kept)
        favourite = moves.favourite(counts, totals)
        rest = self._without_best_days(favourite, inside, kept, 1, _MIN_Z)
        # The search's own test holds for what is spread over many days, unless the clock chose the trails.
        is_spread = rest.days > _LONGEST_BURST and rest.excess > moves.excess(counts, totals)[favourite] / 3
        if ((is_spread or self._is_brief) and not by_the_clock) or rest.stands_out:
            return Habit(moves.move(favourite, counts, totals), True)
        # A burst may hide a habit.
        kept = ~rest.best_days[self._days]
        counts, totals = self._counts(inside & kept), self._counts(kept)
        excess = moves.excess(counts, totals)
        cells = np.argsort(-np.abs(excess), kind="stable")[:_RUNNERS_UP].tolist()
        # A step that is taken more says more than one that is taken less.
        for cell in sorted(cells, key=lambda cell: excess[cell] < 0 or moves.targets[cell] == OTHER):
            if self._without_best_days(cell, inside, kept, np.sign(excess[cell]), _MIN_Z_OF_RUNNERS_UP).stands_out:
                return Habit(moves.move(cell, counts, totals), False)
        return None

    def _counts(self, steps: Flags) -> Floats:
        return np.bincount(self._moves.cells[steps], minlength=len(self._moves.rows)).astype(float)

    def _daily(self, steps: Flags) -> Floats:
        return np.bincount(self._days[steps], self._weights[steps], self._count).astype(float)

    def _without_best_days(self, cell: int, inside: Flags, kept: Flags, sign: float, min_z: float) -> _Rest:
        excess, variance, weight = self._by_day(cell, inside, kept)
        excess = sign * excess
        first = int(np.convolve(excess, np.ones(self._burst), "valid").argmax())
        best = np.isin(np.arange(self._count), range(first, first + self._burst))
        rest = ~best & (weight > 0)
        days, total = int(rest.sum()), float(excess[rest].sum())
        residuals = excess[rest] - total * weight[rest] / weight[rest].sum()
        by_days = float((residuals**2).sum()) * days / max(days - 1, 1)
        least = max(min_z * float(variance[rest].sum()) ** 0.5 + _CONTINUITY, _MIN_T * by_days**0.5)
        return _Rest(best, days, total, total > least)

    def _by_day(self, cell: int, inside: Flags, kept: Flags) -> tuple[Floats, Floats, Floats]:
        """Return each day's excess of a transition, its variance and its weight."""
        moves = self._moves
        leaves, takes = kept & (moves.sources[moves.cells] == moves.sources[cell]), kept & (moves.cells == cell)
        own, others = (np.array([self._daily(takes & who), self._daily(leaves & who)]) for who in (inside, ~inside))
        # A day that the subgroup has to itself is compared with those of the week around on which it is absent.
        alone, absent = others[1] == 0, (own[1] == 0) & (others[1] > 0)
        if not absent.any():
            return _compared(own, others)
        # Among those, a busy day counts no more than a usual one.
        scale = absent * np.minimum(1, np.median(others[1, absent]) / np.maximum(others[1], 1))
        around = ndimage.convolve1d(others * scale, [1, 1, 1, 0, 1, 1, 1], mode="constant")
        excess, variance, weight = _compared(own, np.where(alone, around, others))
        # Any two days differ by more than chance. Those on which the subgroup is absent show by how much.
        usual_excess, usual_variance, _ = _compared(others[:, absent], around[:, absent])
        dispersion = np.median(usual_excess**2 / np.maximum(usual_variance, 1)) / _MEDIAN_OF_CHI_SQUARE
        return excess, variance * np.where(alone, max(1, dispersion), 1), weight


def _compared(own: Floats, others: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the terms of the Mantel-Haenszel test, from two rows of each: the hits and the tries, by day."""
    (hits, tries), (other_hits, other_tries) = own, others
    everyone = np.maximum(tries + other_tries, 2)
    weight, share = tries * other_tries / everyone, (hits + other_hits) / everyone
    variance = weight * np.maximum(share * (1 - share), 0) * everyone / (everyone - 1)
    return (hits * other_tries - other_hits * tries) / everyone, variance, weight
