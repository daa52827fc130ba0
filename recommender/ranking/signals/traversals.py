"""First-order Markov transitions: from the current page, from earlier ones, backwards, and two steps ahead."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Floats, Ints, Rows, summed
from recommender.models import markov
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import RECENT, Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Lookup, Votes, pruned, shares

BEAM = 16
_FORWARD = Lookup((0, 1), (1, 1), (2, 1), *((3, 0.7**place) for place in range(RECENT - 3)))
_BACKWARD = Lookup((4, 1))
# As in Good-Turing smoothing, the transitions seen only once predict how likely an unseen one is.
_FACTS = ("ways in", "rare ways in", "rare ways out", "departures")
_TWICE = Lookup((5, 1))


class Traversals(Signal, frozen=True):
    VOTES: ClassVar = {"current": 1, "previous": 0.2, "third": 0.1, "earlier": 0.05, "reversed": 0.1, "twice": 0.2}
    PAGE_FEATURES: ClassVar = _FACTS
    QUERY_FEATURES: ClassVar = _FACTS

    forward: Rows
    backward: Rows
    twice: Rows
    facts: Floats  # pages x _FACTS, and a row for UNKNOWN

    @classmethod
    def fit(cls, past: Past) -> Self:
        size = past.size
        source, target, weight = markov.capped(past.traversals(), size)
        share = shares(source, weight)
        beam = pruned(size, source, target, share, BEAM)
        start, middle, chance = beam.gather(np.arange(size))
        path, end, onward = beam.gather(middle)
        keys, twice = summed(start[path] * size + end, chance[path].astype(np.float32) * onward)
        rare = weight < 1.5
        ways_in, rare_in, arrivals = (np.bincount(target, part, size + 1) for part in (None, rare, weight))
        rare_out, departures = (np.bincount(source, part, size + 1) for part in (rare, weight))
        rates = (
            (ways_in + 0.5) / (len(target) + 1),
            (rare_in + 0.5) / (arrivals + 1),
            (rare_out + 0.5) / (departures + 1),
        )
        return cls(
            pruned(size, source, target, share, markov.ROW_LIMIT),
            pruned(size, target, source, shares(target, weight)),
            pruned(size, keys // size, keys % size, twice),
            np.log(np.column_stack((*rates, departures + 1))).astype(np.float32),
        )

    def forget(self, trace: Trace) -> None:
        # Two steps ahead, a step of the visitor's is joined to others' before it and after it.
        sources, targets = trace.own_steps
        earlier = self.forward.starts.searchsorted(np.flatnonzero(np.isin(self.forward.columns, sources)), "right") - 1
        for starts, ends in (sources, self.forward.gather(targets)[1]), (earlier, targets):
            _, entries = self.twice.entries(starts)
            trace.clear(self.twice, entries[np.isin(self.twice.columns[entries], ends)])
        trace.out_of_pairs(self.forward, self.twice)
        trace.out_of_pairs(self.backward, backward=True)
        trace.out_of_pages(self.facts)

    def votes(self, queries: Queries) -> list[Votes]:
        recent = queries.recent
        return [
            _FORWARD.votes(self.forward, recent),
            _BACKWARD.votes(self.backward, recent),
            _TWICE.votes(self.twice, recent),
        ]

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        return [self.facts[pages]]

    def query_features(self, queries: Queries) -> list[Floats]:
        return [self.facts[queries.recent[:, 0]]]
