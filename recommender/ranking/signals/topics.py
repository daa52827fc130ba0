"""Memory at the level of topics, which are URL folders: it speaks for pages too rare to have counts of their own."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from recommender.models.sparse import Floats, Ints
from recommender.ranking.past import Past
from recommender.ranking.questions import RECENT, UNKNOWN, Questions
from recommender.ranking.signal import Signal
from recommender.ranking.tables import Ballot, Keyed, Votes, context

_BALLOT = Ballot((0, 1), (1, 1))
_FADE = (0.8 ** np.arange(RECENT - 1, dtype=np.float32))[:, None]


class Topics(Signal, frozen=True):
    VOTES: ClassVar = {"after topic": 0.1, "after two topics": 0.1}
    MEASURES: ClassVar = ("same topic", "earlier topic")

    topic: Ints  # of each page, and last of UNKNOWN
    table: Keyed

    @classmethod
    def fit(cls, past: Past) -> Self:
        numbers: dict[str, int] = {}
        folders = [numbers.setdefault(_folder(url), len(numbers)) for url in past.pages.urls]
        topic = np.array([*folders, UNKNOWN], np.int32)
        keys = _keys(topic[past.before[past.answers, :2]])
        return cls(topic, Keyed.of(past.moves(past.answers.repeat(2), keys.ravel()), past.size))

    def votes(self, questions: Questions) -> Sequence[Votes]:
        return [self.table.votes(_BALLOT, _keys(self.topic[questions.recent[:, :2]]))]

    def measures(self, questions: Questions, pages: Ints) -> Sequence[Floats]:
        same = (self.topic[pages][:, :, None] == self.topic[questions.recent][:, None]).astype(np.float32)
        return same[:, :, :1], same[:, :, 1:] @ _FADE


def _folder(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]


def _keys(topics: Ints) -> Ints:
    return np.column_stack((topics[:, 0].astype(np.uint64), context(topics[:, 0] + 2, topics[:, 1])))
