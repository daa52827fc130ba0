"""The interface of every signal. To add one, write a file in `signals/` and name it in `signals/__init__.py`."""

from collections.abc import Sequence
from typing import ClassVar, Self

from msgspec import Struct

from recommender.arrays import Floats, Ints
from recommender.ranking.past import Past
from recommender.ranking.queries import Questions
from recommender.ranking.tables import Votes


class Signal(Struct, frozen=True, tag=True):
    """Its fields are what it has learned, and go into the snapshot. No answer depends on the rest of a batch."""

    VOTES: ClassVar[dict[str, float]] = {}  # each column, with its say in the shortlist
    MEASURES: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def fit(cls, past: Past) -> Self:
        raise NotImplementedError

    def votes(self, questions: Questions) -> Sequence[Votes]:
        """Propose pages, with values that are like chances."""
        return ()

    def measures(self, questions: Questions, pages: Ints) -> Sequence[Floats]:
        """Describe the shortlist, which is questions x places and is padded with UNKNOWN.

        Each array is questions x places x some of MEASURES, or has one place that stands for all.
        """
        return ()
