"""The visitor's own earlier visits: the pages that they open, and where they go from this one."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Ints
from recommender.models import markov
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import ANONYMOUS, UNKNOWN, Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import ContextTable, Lookup, Votes, context

HALF_LIFE = 1 / 2
_LOOKUP = Lookup((0, 1), (1, 1))


class Habits(Signal, frozen=True):
    VOTES: ClassVar = {"own pages": 0.2, "own steps": 0.5}

    table: ContextTable

    @classmethod
    def fit(cls, past: Past) -> Self:
        steps = past.steps
        named = np.flatnonzero(steps.visitor != ANONYMOUS)
        keys = _keys(steps.visitor[named], past.before[named])
        counted = np.column_stack((past.new[named], past.before[named, 0] != UNKNOWN))
        row, place = counted.nonzero()
        # A habit moves nobody else's suggestions, so the cap on weight is for each visit, not each visitor.
        step = named[row]
        moves = markov.Moves(steps.visit[step], keys[row, place], steps.page[step], past.faded(HALF_LIFE)[step])
        return cls(ContextTable.of(moves, past.size))

    def forget(self, trace: Trace) -> None:
        pages = np.append(trace.pages, UNKNOWN)[:, None]
        self.table.forget(trace, _keys(np.full(len(pages), trace.visitor), pages).ravel())

    def votes(self, queries: Queries) -> list[Votes]:
        if not queries.visitor.any():
            return []
        return [self.table.votes(_LOOKUP, _keys(queries.visitor, queries.recent))]


def _keys(visitor: Ints, recent: Ints) -> Ints:
    return np.column_stack((visitor, context(visitor, recent[:, 0])))
