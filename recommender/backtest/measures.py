"""Measures of rankings, with confidence intervals from a bootstrap over visitors."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from recommender.arrays import Floats, Ints

DEPTH = 20  # an answer further down counts as a miss
_RESAMPLES = 1000
_QUANTILES = (0.025, 0.975)


class Estimate(Struct, frozen=True):
    """A figure with its 95 % confidence interval."""

    value: float
    low: float
    high: float


def reciprocal_rank[T](ranking: Sequence[T], answer: T) -> float:
    return 1 / (ranking.index(answer) + 1) if answer in ranking else 0


class Bootstrap:
    """Resamples questions, given the visitor of each. Visitors are drawn whole, as their questions are dependent."""

    def __init__(self, visitors: Sequence[int]) -> None:
        distinct, asker = np.unique(np.array(visitors, np.uint64), return_inverse=True)
        count = len(distinct)
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        self._weights = draws.astype(np.float32)[:, asker]

    def mean(self, marks: Floats) -> Estimate:
        low, high = np.quantile(self._weights @ marks / self._weights.sum(axis=1), _QUANTILES)
        return Estimate(float(marks.mean()), float(low), float(high))

    def coverage(self, lists: Sequence[Sequence[int]], pages: int) -> Estimate:
        """The share of all `pages` that are in some question's list."""
        question = np.arange(len(lists)).repeat([len(found) for found in lists])
        page: Ints = np.fromiter(chain.from_iterable(lists), int)
        value = len(np.unique(page)) / pages
        drawn = np.array([np.count_nonzero(np.bincount(page, row[question])) for row in self._weights]) / pages
        # A resample leaves visitors out and so covers less. Only its spread is used.
        low, high = (np.quantile(drawn, _QUANTILES) - np.median(drawn) + value).clip(0, 1)
        return Estimate(value, float(low), float(high))
