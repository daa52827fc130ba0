"""Higher-order Markov transitions, and those after the current page paired with any earlier one."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Ints
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import RECENT, UNKNOWN, Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import ContextTable, Lookup, Votes, context

PAIRED = 4  # the earlier pages that each step teaches about
_ORDERS = Lookup((0, 1), (1, 1))
_PAIRS = Lookup((2, 1), *((3, 0.85**place) for place in range(RECENT - 2)))


class Contexts(Signal, frozen=True):
    VOTES: ClassVar = {"second order": 0.5, "third order": 0.3, "with previous": 0.3, "with earlier": 0.3}

    orders: ContextTable
    pairs: ContextTable

    @classmethod
    def fit(cls, past: Past) -> Self:
        recent = past.before[past.targets]

        def table(keys: Ints) -> ContextTable:
            row, place = (recent[:, 1 : 1 + keys.shape[1]] != UNKNOWN).nonzero()
            return ContextTable.of(past.moves(past.targets[row], keys[row, place]), past.size)

        return cls(table(_orders(recent)), table(_pairs(recent)[:, :PAIRED]))

    def forget(self, trace: Trace) -> None:
        for table, keys in (self.orders, _orders(trace.recent)), (self.pairs, _pairs(trace.recent)):
            table.forget(trace, keys.ravel(), trace.trail.repeat(keys.shape[1]))

    def votes(self, queries: Queries) -> list[Votes]:
        return [self.orders.votes(_ORDERS, _orders(queries.recent)), self.pairs.votes(_PAIRS, _pairs(queries.recent))]


def _orders(recent: Ints) -> Ints:
    second = context(recent[:, :1], recent[:, 1:2])
    return np.concatenate((second, context(second, recent[:, 2:3])), axis=1)


def _pairs(recent: Ints) -> Ints:
    return context(recent[:, :1], recent[:, 1:])
