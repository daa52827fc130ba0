"""The interface of every signal. To add one, write a file in `signals/` and name it in `signals/__init__.py`."""

from collections.abc import Iterable
from typing import ClassVar, Self

from msgspec import Struct

from recommender.arrays import Floats, Ints
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.tables import Votes


class Signal(Struct, frozen=True, tag=True):
    """One source of candidates and features. Its fields are what it has learned, and go into the snapshot.

    The result for a query may not depend on the rest of its batch.
    """

    VOTES: ClassVar[dict[str, float]] = {}  # each column, with its weight in the shortlist
    MEASURES: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def fit(cls, past: Past) -> Self:
        raise NotImplementedError

    def votes(self, queries: Queries) -> list[Votes]:
        """Propose candidate pages, with values on the scale of probabilities."""
        return []

    def measures(self, queries: Queries, pages: Ints) -> list[Floats]:
        """Give features of the shortlist, which is queries x places and is padded with UNKNOWN.

        Each array is queries x places x some of MEASURES, or has one place that stands for all.
        """
        return []


def feature_names(kinds: Iterable[type[Signal]]) -> list[str]:
    """The names of the network's inputs. A trained network fits only signals with the same list."""
    return [f"{kind.__name__}: {name}" for kind in kinds for name in (*kind.VOTES, *kind.MEASURES)]
