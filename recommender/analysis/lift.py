"""Measures the panel's effect, by comparing visitors who were offered it with those who were held out.

Visitors are compared as they were assigned, whether or not they looked at the panel. Each share is an experiment of
its own, and the experiments are pooled with Mantel and Haenszel's weights, so that a change of share in a busy week
is not taken for an effect.
"""

import math

import numpy as np
from msgspec import Struct

from recommender.arrays import Floats

MIN_VISITORS = 100  # in each group
MIN_OUTCOMES = 10  # of each kind, in both groups together
_ALPHA = 0.05
_EXTRA_ORDERS = 12  # chosen by simulation, for orders with heavy tails
_TIGHTEST_NEAR = 120  # the interval is narrowest, against a fixed one, at about eight times this weight


class Arm(Struct, frozen=True):
    share: float
    held_out: bool
    visitors: int
    successes: int  # who reached a goal, or who read on: READ_MS on a page other than their first
    pages: float  # different pages for each visitor
    # Sums over visitors, of what each spent and of its square. The `successes` are then those who spent anything.
    revenue: float = 0
    squares: float = 0


class Lift(Struct, frozen=True):
    """The difference in the share of visitors who succeed, or in revenue per visitor, with its 95 % interval."""

    value: float
    low: float
    high: float
    baseline: float  # the figure of the held out


def lift(found: list[Arm]) -> Lift | None:
    """Estimate the lift over all experiments, or return None while there are too few visitors."""
    visitors, successes = _paired(found, "visitors", "successes")
    if _is_early(visitors, min(successes.sum(), (visitors - successes).sum())):
        return None
    smoothed = (successes + 1) / (visitors + 2)  # so that no variance is 0
    pooled = _pooled(visitors, successes / visitors, smoothed * (1 - smoothed))
    return Lift(pooled.value, max(pooled.low, -1), min(pooled.high, 1), pooled.baseline)


def revenue_lift(found: list[Arm]) -> Lift | None:
    """Estimate the lift in revenue per visitor, or return None while there are too few visitors or buyers."""
    visitors, buyers, revenue, squares = _paired(found, "visitors", "successes", "revenue", "squares")
    if _is_early(visitors, buyers.sum()):
        return None
    # A group that has had no large order yet looks both poorer and surer than it is. So its variance is taken to be
    # no less than that of both groups together, and it is smoothed with some more large orders.
    size, total, total_squares = (sums.sum(axis=1, keepdims=True) for sums in (visitors, revenue, squares))
    means = revenue / visitors
    variances = np.maximum(squares / visitors - means**2, total_squares / size - (total / size) ** 2)
    large = squares.sum() / revenue.sum()  # the mean order, each weighed by its size
    return _pooled(visitors, means, variances + _EXTRA_ORDERS * large**2 / visitors.sum(axis=0))


def _paired(found: list[Arm], *fields: str) -> list[Floats]:
    """Return an array for each field: a row for each experiment, with the offered and then the held out."""
    held = {group.share: group for group in found if group.held_out}
    pairs = [(group, held[group.share]) for group in found if not group.held_out and group.share in held]
    return [np.reshape([[getattr(group, name) for group in pair] for pair in pairs], (-1, 2)) for name in fields]


def _is_early(visitors: Floats, outcomes: np.floating) -> bool:
    return bool(visitors.sum(axis=0).min() < MIN_VISITORS or outcomes < MIN_OUTCOMES)


def _pooled(visitors: Floats, means: Floats, variances: Floats) -> Lift:
    weights = visitors.prod(axis=1) / visitors.sum(axis=1)
    offered, baseline = np.average(means, axis=0, weights=weights).tolist()
    variance = weights**2 @ (variances / visitors).sum(axis=1)
    value, margin = offered - baseline, float(_half_width(float(weights.sum())) * math.sqrt(variance) / weights.sum())
    return Lift(value, value - margin, value + margin, baseline)


def _half_width(weight: float) -> float:
    """Return the interval's half-width in standard errors, by Robbins's normal-mixture bound.

    People look at a dashboard every day and stop when they like what they see. With 1.96, that finds an effect that is
    not there far more often than one time in twenty. This bound holds for all the looks together.
    """
    ratio = weight / _TIGHTEST_NEAR
    return math.sqrt((1 + 1 / ratio) * math.log((1 + ratio) / _ALPHA**2))
