"""Estimating a visitor's interest in a view, after Holub and Bieliková (2010). NaN is "not measured" or "unknown"."""

from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats, Ints

MAX_ACTIVE_MS = 10 * 60 * 1000
MAX_SCROLLS = 200
_ROUNDING = 1e-6
NEUTRAL = 0.5
POSITIVE = NEUTRAL + _ROUNDING  # interest above this is positive


class Ratings(NamedTuple):
    """One entry for each page that each visitor saw, ordered by visitor and then by page."""

    visitor: Ints
    page: Ints
    value: Floats  # the highest interest of their views
    time: Ints  # of their latest view
    weight: Floats  # below 1 for further visitors at one address


def of_views(
    visitor: Ints, page: Ints, active_ms: Floats, scrolls: Floats, copies: Floats, margin: float, weight: Floats
) -> Floats:
    time = _compare(visitor, page, np.minimum(active_ms, MAX_ACTIVE_MS), margin, weight)
    scroll = _compare(visitor, page, np.minimum(scrolls, MAX_SCROLLS), margin, weight)
    copied = np.where(np.isnan(copies), 0, np.where(copies > 0, 1, -1))
    tenths: Floats = 5 + 3 * np.nan_to_num(time) + np.nan_to_num(scroll) + copied
    tenths[np.isnan(time) & np.isnan(scroll)] = np.nan
    return tenths / 10


def ratings(visitor: Ints, page: Ints, interest: Floats, time: Ints, weight: Floats) -> Ratings:
    pair_visitor, pair_page, pair = _pairs(visitor, page)
    value = np.full(len(pair_page), np.nan)
    np.fmax.at(value, pair, interest)
    latest = np.zeros(len(pair_page), np.int64)
    np.maximum.at(latest, pair, time)
    return Ratings(pair_visitor, pair_page, value, latest, _means(pair, weight))


def _compare(visitor: Ints, page: Ints, signal: Floats, margin: float, weight: Floats) -> Floats:
    """+1, 0 or -1 for a signal above, near or below what is usual."""
    result = np.full(len(signal), np.nan)
    measured = ~np.isnan(signal)
    signal = signal[measured]
    pair_visitor, pair_page, pair = _pairs(visitor[measured], page[measured])
    # Each visitor counts once on a page, however many views they made.
    own = _means(pair, signal)
    usual = _mean_of_others(pair_page, own, _means(pair, weight[measured]))
    usual = np.where(np.isnan(usual), _mean_of_others(pair_visitor, own, np.ones(len(own))), usual)[pair]
    above = signal > usual * (1 + margin) + _ROUNDING
    below = signal < usual * (1 - margin) - _ROUNDING
    result[measured] = np.where(np.isnan(usual), np.nan, above.astype(float) - below)
    return result


def _means(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, values) / np.bincount(group)


def _mean_of_others(group: Ints, values: Floats, weight: Floats) -> Floats:
    others, values = np.bincount(group, weight)[group] - weight, values * weight
    return (np.bincount(group, values)[group] - values) / np.where(others > _ROUNDING, others, np.nan)


def _pairs(visitor: Ints, page: Ints) -> tuple[Ints, Ints, Ints]:
    """The visitors and pages of the distinct pairs, and each view's pair."""
    keys, pair = np.unique(visitor.astype(np.int64) << 32 | page, return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, pair
