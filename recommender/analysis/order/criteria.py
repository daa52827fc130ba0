"""Scores a Markov chain from its counts: likelihood, Bayesian evidence and p-values."""

import math
from collections.abc import Sequence

import numpy as np

from recommender.analysis.order.grams import Chain, totals
from recommender.arrays import Ints

_UNDERFLOW = 750  # exp(-750) is 0 as a float


def parameters(size: int, order: int) -> int:
    """Count a chain's free parameters, as a Python integer, which cannot overflow."""
    return int(size**order * (size - 1))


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
