"""The most visited and best rated pages of the whole site, as a fallback."""

import numpy as np

from recommender.arrays import Flags, Floats, Ints, Vector
from recommender.models.interest import POSITIVE, Ratings

LIST_LIMIT = 100
POPULAR_MIN_VISITORS = 3
SMOOTHING = 3  # imagined average ratings on each page, so that one enthusiast does not outrank a crowd


def top(values: Floats, candidates: Flags) -> Ints:
    """The candidates with the highest values, highest first."""
    return Vector(np.flatnonzero(candidates), values[candidates]).best(LIST_LIMIT).pages


def most_visited(audience: Floats, public: Flags) -> Ints:
    """Public pages by their number of visitors, down to the median visited page."""
    visitors = audience * public
    if not visitors.any():
        return np.empty(0, np.int32)
    return top(visitors, visitors >= max(POPULAR_MIN_VISITORS, float(np.median(visitors[visitors > 0]))))


def mean_interest(ratings: Ratings, size: int) -> tuple[Floats, Flags]:
    """Each page's mean rating, smoothed towards the site's, and whether anyone rated it positively."""
    known = ~np.isnan(ratings.value)
    page, value, weight = ratings.page[known], ratings.value[known], ratings.weight[known]
    usual = np.average(value, weights=weight) if len(value) else POSITIVE
    mean = (np.bincount(page, value * weight, size) + SMOOTHING * usual) / (np.bincount(page, weight, size) + SMOOTHING)
    return mean, np.bincount(page, value > POSITIVE, size) > 0
