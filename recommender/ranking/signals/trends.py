"""Traversals weighted by how new they are, since links and interests change."""

from collections.abc import Sequence
from typing import ClassVar, Self

from recommender.models.sparse import Rows
from recommender.ranking.past import Past
from recommender.ranking.questions import Questions
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Ballot, Votes, chances

HALF_LIFE = 1 / 16
_BALLOT = Ballot((0, 1), (1, 1), (1, 0.5))


class Trends(Signal, frozen=True):
    VOTES: ClassVar = {"current": 0.5, "earlier": 0.1}

    table: Rows

    @classmethod
    def fit(cls, past: Past) -> Self:
        return cls(chances(past.traversals(past.faded(HALF_LIFE)), past.size, past.size))

    def votes(self, questions: Questions) -> Sequence[Votes]:
        return [_BALLOT.votes(self.table, questions.recent)]
