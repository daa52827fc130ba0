"""First-order Markov: from the current page, from earlier ones that Back returns to, reversed, and twice."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from recommender.models import markov
from recommender.models.sparse import Rows, summed
from recommender.ranking.past import Past
from recommender.ranking.questions import RECENT, Questions
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Ballot, Votes, pruned, shares

BEAM = 16
_FORWARD = Ballot((0, 1), (1, 1), (2, 1), *((3, 0.7**place) for place in range(RECENT - 3)))
_BACKWARD = Ballot((4, 1))
_TWICE = Ballot((5, 1))


class Traversals(Signal, frozen=True):
    VOTES: ClassVar = {"current": 1, "previous": 0.2, "third": 0.1, "earlier": 0.05, "reversed": 0.1, "twice": 0.2}

    forward: Rows
    backward: Rows
    twice: Rows

    @classmethod
    def fit(cls, past: Past) -> Self:
        size = past.size
        source, target, weight = markov.capped(past.traversals(), size)
        share = shares(source, weight)
        beam = pruned(size, source, target, share, BEAM)
        start, middle, chance = beam.gather(np.arange(size))
        path, end, onward = beam.gather(middle)
        keys, twice = summed(start[path] * size + end, chance[path] * onward)
        return cls(
            pruned(size, source, target, share, markov.ROW_LIMIT),
            pruned(size, target, source, shares(target, weight)),
            pruned(size, keys // size, keys % size, twice),
        )

    def votes(self, questions: Questions) -> Sequence[Votes]:
        recent = questions.recent
        return (
            _FORWARD.votes(self.forward, recent),
            _BACKWARD.votes(self.backward, recent),
            _TWICE.votes(self.twice, recent),
        )
