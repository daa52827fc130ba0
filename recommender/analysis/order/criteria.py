"""Scores a Markov chain from its counts: likelihood, Bayesian evidence, p-values and cross-validation."""

import math
from collections.abc import Sequence

import numpy as np

from recommender.analysis.order.grams import Chain, Grams, totals
from recommender.arrays import Ints

TOP = 5
_UNDERFLOW = 750  # exp(-750) is 0 as a float


def log_likelihood(chain: Chain) -> float:
    leaving = totals(chain.context, chain.counts)
    return float((chain.counts * np.log(chain.counts / leaving[chain.context])).sum())


def log_evidence(chain: Chain, size: int) -> float:
    """Return the log marginal likelihood, under a Dirichlet prior of 1 for each of the `size` next states."""
    leaving = totals(chain.context, chain.counts)
    return len(leaving) * math.lgamma(size) - _sum_log_gamma(leaving + size) + _sum_log_gamma(chain.counts + 1)


def _sum_log_gamma(values: Ints) -> float:
    distinct, times = np.unique(values, return_counts=True)
    return math.fsum(math.lgamma(value) * n for value, n in zip(distinct.tolist(), times.tolist(), strict=True))


def p_value(ratio: float, freedom: float) -> float:
    """Return the p-value of a likelihood ratio test: the upper tail of χ²."""
    if ratio <= 0:
        return 1.0
    # On large data Chernoff's bound puts nearly every test at exactly 0 or 1, and SciPy takes longer to import
    # than the whole analysis takes to run.
    if (ratio - freedom - freedom * math.log(ratio / freedom)) / 2 > _UNDERFLOW:
        return float(ratio < freedom)
    from scipy.special import chdtrc

    return float(chdtrc(freedom, ratio))


def softmax(scores: Sequence[float]) -> list[float]:
    weights = [math.exp(score - max(scores)) for score in scores]
    return [weight / sum(weights) for weight in weights]


def folds_of(lengths: Ints, folds: int, seed: int) -> Ints:
    """Assign each trail to a fold. Trails stay whole, and folds get nearly equal numbers of steps."""
    order = np.random.default_rng(seed).permutation(len(lengths))
    ends = lengths[order].cumsum()
    fold = np.empty(len(lengths), np.int16)
    fold[order] = (2 * ends - lengths[order]) * folds // (2 * ends[-1])
    return fold


def ranks(grams: Grams, chain: Chain) -> tuple[float, float]:
    """Return the true next state's mean rank and its share within TOP, by a chain fitted to the other folds.

    Ties rank worst, and unseen steps last.
    """
    context_ends = np.bincount(chain.context).cumsum()
    lowest = chain.context * (chain.counts.max() + 1)
    summed = hits = 0
    for fold in np.flatnonzero(np.bincount(grams.fold)):
        held_out = grams.fold == fold
        tested = totals(chain.of_gram[held_out], grams.weight[held_out], len(chain.counts))
        known = chain.counts - tested
        keys = lowest + known
        pairs = np.flatnonzero(tested)
        rank = context_ends[chain.context[pairs]] - np.sort(keys).searchsorted(keys[pairs])
        rank[known[pairs] == 0] = grams.size
        summed += int(rank @ tested[pairs])
        hits += int(tested[pairs][rank <= TOP].sum())
    transitions = int(chain.counts.sum())
    return summed / transitions, hits / transitions
