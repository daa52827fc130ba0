"""The site's own links, from the current page and the two before it."""

from typing import ClassVar, Self

from recommender.arrays import Rows
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Lookup, Votes

_LOOKUP = Lookup((0, 1), (1, 1), (1, 0.5))


class Links(Signal, frozen=True):
    VOTES: ClassVar = {"current": 0.3, "earlier": 0.03}

    table: Rows

    @classmethod
    def fit(cls, past: Past) -> Self:
        return cls(past.links)

    def votes(self, queries: Queries) -> list[Votes]:
        return [_LOOKUP.votes(self.table, queries.recent)]
