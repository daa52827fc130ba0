"""Measures the panel's effect, by comparing visitors who were offered it with those who were held out.

Visitors are compared as they were assigned, whether or not they looked at the panel. Each share is an experiment of
its own, and the experiments are pooled with Mantel and Haenszel's weights, so that a change of share in a busy week
is not taken for an effect.
"""

import math

import numpy as np
from msgspec import Struct

READ_MS = 10_000
MIN_VISITORS = 100  # in each group
MIN_OUTCOMES = 10  # of each kind, in both groups together
_ALPHA = 0.05
_TIGHTEST_NEAR = 120  # the interval is narrowest, against a fixed one, at about eight times this weight


class Arm(Struct, frozen=True):
    share: float
    held_out: bool
    visitors: int
    successes: int  # who reached a goal, or who read on: READ_MS on a page other than their first
    pages: float  # different pages for each visitor


class Lift(Struct, frozen=True):
    """The difference in the share of visitors who succeed, with its 95 % interval."""

    value: float
    low: float
    high: float
    baseline: float  # the share among the held out


def lift(found: list[Arm]) -> Lift | None:
    """Estimate the lift over all experiments, or return None while there are too few visitors."""
    held = {group.share: group for group in found if group.held_out}
    pairs = [(group, held[group.share]) for group in found if not group.held_out and group.share in held]
    # A row for each experiment, with a column for the offered and one for the held out.
    visitors = np.reshape([[group.visitors for group in pair] for pair in pairs], (-1, 2))
    successes = np.reshape([[group.successes for group in pair] for pair in pairs], (-1, 2))
    if visitors.sum(axis=0).min() < MIN_VISITORS or min(successes.sum(), (visitors - successes).sum()) < MIN_OUTCOMES:
        return None
    weights = visitors.prod(axis=1) / visitors.sum(axis=1)
    offered, baseline = np.average(successes / visitors, axis=0, weights=weights).tolist()
    smoothed = (successes + 1) / (visitors + 2)  # so that no variance is 0
    variance = weights**2 @ (smoothed * (1 - smoothed) / visitors).sum(axis=1)
    value, margin = offered - baseline, float(_half_width(weights.sum()) * math.sqrt(variance) / weights.sum())
    return Lift(value, max(value - margin, -1), min(value + margin, 1), baseline)


def _half_width(weight: float) -> float:
    """Return the interval's half-width in standard errors, by Robbins's normal-mixture bound.

    People look at a dashboard every day and stop when they like what they see. With 1.96, that finds an effect that is
    not there far more often than one time in twenty. This bound holds for all the looks together.
    """
    ratio = weight / _TIGHTEST_NEAR
    return math.sqrt((1 + 1 / ratio) * math.log((1 + ratio) / _ALPHA**2))
