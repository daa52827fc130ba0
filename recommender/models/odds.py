"""The probability that one page follows a view of another. Marks and prefetch need it, and a score is none."""

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Rows, highest
from recommender.models.markov import DOUBT, Counts

ROW_LIMIT = 8
SEVERAL = 2.0  # a count that no single visitor can reach


class Odds(Struct, frozen=True):
    rows: Rows  # of public pages, likeliest first
    cacheable: Flags


def fit(traversals: Counts, exits: Floats, public: Flags, cacheable: Flags) -> Odds:
    """`exits` counts the visitors who went no further from each page. Without them the odds would be far too high."""
    size = len(public)
    source, target, count = traversals.rows.gather(np.arange(size))
    sure = public[target] & (count >= SEVERAL)
    source, target, count = source[sure], target[sure], count[sure]
    chance = count / (traversals.totals + exits + DOUBT)[source]
    kept = highest(source, chance, ROW_LIMIT)
    return Odds(Rows.of(size, source[kept], target[kept], chance[kept]), cacheable)
