"""Pages that share visits: sequential rules, and page embeddings that also relate pages never seen together."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Floats, Ints, Rows
from recommender.models import markov
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import RECENT, UNKNOWN, Queries
from recommender.ranking.signal import Signal
from recommender.ranking.similarity import LIKENESSES, embed, likeness, packed
from recommender.ranking.tables import Lookup, Votes, pruned, shares

WINDOW = 6
DIMENSIONS = 48
_RULES = Lookup((0, 1), *((1, 0.8**place) for place in range(RECENT - 1)))
_NEAR = Lookup((2, 1), *((3, 0.8**place) for place in range(3)))


class Covisits(Signal, frozen=True):
    VOTES: ClassVar = {"rules": 0.5, "earlier rules": 0.1, "near": 0.05, "near earlier": 0.02}
    PAGE_FEATURES: ClassVar = LIKENESSES

    rules: Rows
    near: Rows
    vectors: Ints

    @classmethod
    def fit(cls, past: Past) -> Self:
        from scipy import sparse

        size, recent = past.size, past.before[past.targets, :WINDOW]
        row, place = (recent != UNKNOWN).nonzero()
        moves = past.moves(past.targets[row], recent[row, place])
        source, target, weight = markov.capped(moves._replace(weight=moves.weight / np.sqrt(1 + place)), size)
        together = sparse.csr_array((weight, (source, target)), (size, size))
        together = (together + together.T).tocoo()
        totals = np.sqrt(together.sum(axis=1) + markov.SMOOTHING)
        near = pruned(size, together.row, together.col, together.data / totals[together.row] / totals[together.col])
        together.data = np.sqrt(together.data / totals[together.row] / totals[together.col]).astype(np.float32)
        return cls(
            pruned(size, source, target, shares(source, weight)), near, packed(embed(together.tocsr(), DIMENSIONS))
        )

    def forget(self, trace: Trace) -> None:
        trace.out_of_pairs(self.rules, self.near)
        trace.out_of_pages(self.vectors)

    def votes(self, queries: Queries) -> list[Votes]:
        return [_RULES.votes(self.rules, queries.recent), _NEAR.votes(self.near, queries.recent)]

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        return [likeness(self.vectors, queries, pages)]
