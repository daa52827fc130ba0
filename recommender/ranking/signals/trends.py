"""The new page that came next, weighted by how lately, since links and interests change."""

from typing import ClassVar, Self

from recommender.arrays import Rows
from recommender.models import markov
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Lookup, Votes, chances

SLOW, FAST = 1 / 4, 1 / 32  # half-lives
_SLOW = Lookup((0, 1), (1, 1), (1, 0.5))
_FAST = Lookup((2, 1))


class Trends(Signal, frozen=True):
    VOTES: ClassVar = {"slow": 0.5, "slow, from earlier": 0.1, "fast": 0.4}

    slow: Rows
    fast: Rows

    @classmethod
    def fit(cls, past: Past) -> Self:
        moves = past.moves(past.targets, past.before[past.targets, 0])
        slow, fast = (moves._replace(weight=past.faded(half_life)[past.targets]) for half_life in (SLOW, FAST))
        return cls(chances(slow, past.size, markov.ROW_LIMIT), chances(fast, past.size))

    def votes(self, queries: Queries) -> list[Votes]:
        return [_SLOW.votes(self.slow, queries.recent), _FAST.votes(self.fast, queries.recent)]
