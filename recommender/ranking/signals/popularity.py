"""How many visitors a page has, over all time and of late, and how they come and go."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Floats, Ints, Rows
from recommender.models.markov import SEVERAL
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Lookup, Votes, pruned

HALF_LIVES = (1 / 8, 1 / 64)
PROPOSED = 40
_LOOKUP = Lookup((0, 1))
_FACTS = ("visitors", "of late", "just now", "entries", "exits", "returns")


class Popularity(Signal, frozen=True):
    VOTES: ClassVar = {"popular": 0.1}
    PAGE_FEATURES: ClassVar = _FACTS
    QUERY_FEATURES: ClassVar = (*_FACTS, "previous visitors", "length")

    top: Rows
    facts: Floats  # pages x _FACTS, and a row for UNKNOWN

    @classmethod
    def fit(cls, past: Past) -> Self:
        steps, audience = past.steps, past.audience
        visitors, late, now = map(audience, (steps.weight, *map(past.faded, HALF_LIVES)))
        entries, exits = np.diff(steps.visit, prepend=-1) != 0, np.diff(steps.visit, append=-1) != 0
        rates = [(audience(steps.weight * kind) + 0.5) / (visitors + 2) for kind in (entries, exits, ~past.new)]
        # As shares, so that they mean the same when the site has more views.
        counts = [(count + 0.3) / (count.sum() + 1) for count in (visitors, late, now)]
        seen = np.flatnonzero(visitors >= SEVERAL)
        return cls(
            pruned(1, np.zeros_like(seen), seen, counts[1][seen], PROPOSED),
            np.log(np.column_stack(counts + rates)).astype(np.float32),
        )

    def forget(self, trace: Trace) -> None:
        trace.clear(self.top, np.flatnonzero(np.isin(self.top.columns, trace.lone)))
        trace.out_of_pages(self.facts)

    def votes(self, queries: Queries) -> list[Votes]:
        return [_LOOKUP.votes(self.top, np.zeros((len(queries), 1), int))]

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        return [self.facts[pages]]

    def query_features(self, queries: Queries) -> list[Floats]:
        trail = self.facts[queries.recent[:, :2]]
        return [trail[:, 0], trail[:, 1, :1], np.log(queries.length)[:, None]]
