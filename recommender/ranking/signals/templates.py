"""Traversals between kinds of page, where URLs that differ only in their numbers are of one kind.

So `/shop/item/812` starts with what was learned on `/shop/item/5`.
"""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Floats, Ints, among, highest
from recommender.models import markov
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries, pair_keys
from recommender.ranking.signal import Signal
from recommender.ranking.tables import CHANCE_FLOOR, ROW_LIMIT, shares
from recommender.urls import shape_of


class Templates(Signal, frozen=True):
    PAGE_FEATURES: ClassVar = ("after current", "after previous", "same as current", "same as previous")

    kind: Ints  # of each page, and last of UNKNOWN
    pairs: Ints  # of kinds, in rising order, and then one above them all
    strength: Floats

    @classmethod
    def fit(cls, past: Past) -> Self:
        numbers: dict[str, int] = {}
        kinds = [numbers.setdefault(shape_of(url), len(numbers)) for url in past.pages.urls]
        kind, moves = np.array([*kinds, len(numbers)], np.int32), past.traversals()
        moves = moves._replace(source=kind[moves.source], target=kind[moves.target])
        source, target, weight = markov.capped(moves, len(numbers))
        kept = np.sort(highest(source, weight, ROW_LIMIT))
        pairs = np.append(pair_keys(source, target)[kept], np.iinfo(np.int64).max)
        return cls(kind, pairs, np.log1p(np.append(shares(source, weight)[kept], 0) / CHANCE_FLOOR).astype(np.float32))

    def forget(self, trace: Trace) -> None:
        """A kind of only one page tells as much as the page does."""
        source, target = (self.kind[pages] for pages in trace.own_steps)
        sizes = np.bincount(self.kind)
        keys = pair_keys(source, target)[(sizes[source] == 1) | (sizes[target] == 1)]
        places = self.pairs.searchsorted(keys[among(keys, self.pairs)])
        trace.draft.put(self.strength, places, 0)
        trace.clear_keys(self.pairs, places)

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        source, target = self.kind[queries.recent[:, None, :2]], self.kind[pages][:, :, None]
        pairs = pair_keys(source, target)
        found = self.pairs.searchsorted(pairs)
        return [self.strength[found] * (self.pairs[found] == pairs), (source == target).astype(np.float32)]
