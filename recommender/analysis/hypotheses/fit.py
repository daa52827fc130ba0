"""Scores hypotheses by the likelihood of real steps, which, unlike the loss of walks, does not favour narrow ones."""

import numpy as np

from recommender.arrays import Floats, Ints

_ROUNDS = 300
_STEPS = 50_000  # plenty for a handful of shares
_SETTLED = 1e-5
_LEAST_SHARE = 1e-3  # of the last column


def shares(chances: Floats) -> Floats:
    """Fit mixture weights to the columns by expectation-maximisation. Each row has one step's probabilities.

    The last column is any page at random. It keeps a little, so that no new step is impossible.
    """
    weights = np.full(chances.shape[1], 1 / chances.shape[1])
    chances = chances[:: len(chances) // _STEPS + 1]
    for _ in range(_ROUNDS if len(chances) else 0):
        before, weights = weights, weights * ((1 / (chances @ weights)) @ chances) / len(chances)
        if np.abs(weights - before).max() < _SETTLED:
            break
    weights *= 1 - _LEAST_SHARE
    weights[-1] += _LEAST_SHARE
    return weights


def is_clearly_positive(gains: Floats, trails: Ints) -> bool:
    """Test whether the sum is three standard errors above 0, counted over trails, whose steps are correlated."""
    totals = np.bincount(np.unique(trails, return_inverse=True)[1], gains)
    return bool(len(totals) > 1 and totals.mean() > 3 * totals.std(ddof=1) / np.sqrt(len(totals)) + 1e-9)
