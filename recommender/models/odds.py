"""The probability that each page is opened next. Prefetch and marks need one, which the ranker's score is not."""

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Rows, highest
from recommender.models.markov import SEVERAL, SMOOTHING, Counts

ROW_LIMIT = 8


class Odds(Struct, frozen=True):
    rows: Rows  # of public pages, likeliest first
    cacheable: Flags


def fit(traversals: Counts, exits: Floats, public: Flags, cacheable: Flags) -> Odds:
    """Estimate the odds. Without `exits`, the visitors who went no further from each page, they would be too high."""
    size = len(public)
    source, target, count = traversals.rows.gather(np.arange(size))
    sure = public[target] & (count >= SEVERAL)
    source, target, count = source[sure], target[sure], count[sure]
    chance = count / (traversals.totals + exits + SMOOTHING)[source]
    kept = highest(source, chance, ROW_LIMIT)
    return Odds(Rows.of(size, source[kept], target[kept], chance[kept]), cacheable)
