"""Where visits that began like this one went. The first page often tells what a visitor came for."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Ints
from recommender.ranking.past import Past
from recommender.ranking.queries import UNKNOWN, Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Keyed, Lookup, Votes, context

_LOOKUP = Lookup((0, 1), (1, 1))


class Origins(Signal, frozen=True):
    VOTES: ClassVar = {"anywhere": 0.1, "from here": 0.3}

    table: Keyed

    @classmethod
    def fit(cls, past: Past) -> Self:
        return cls(Keyed.of(past.moves(past.targets.repeat(2), _keys(past.before[past.targets]).ravel()), past.size))

    def votes(self, queries: Queries) -> list[Votes]:
        return [self.table.votes(_LOOKUP, _keys(queries.recent))]


def _keys(recent: Ints) -> Ints:
    """In a long visit, the oldest of the recent pages stands for the first."""
    oldest = recent[np.arange(len(recent)), (recent != UNKNOWN).cumsum(axis=1).argmax(axis=1)]
    return np.column_stack((oldest.astype(np.uint64), context(oldest + 2, recent[:, 0])))
