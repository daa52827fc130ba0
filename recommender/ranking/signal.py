"""The interface of every signal. To add one, write a file in `signals/` and name it in `signals/__init__.py`."""

from typing import ClassVar, NamedTuple, Self

from msgspec import Struct

from recommender.arrays import Floats, Ints
from recommender.content.model import Change
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.tables import Votes


class Reason(NamedTuple):
    label: str
    named: int | None = None  # the page of the query that it speaks of


class Signal(Struct, frozen=True, tag=True):
    """One source of candidates and features. Its fields are what it has learned, and go into the snapshot.

    The result for a query may not depend on the rest of its batch.
    """

    VOTES: ClassVar[dict[str, float]] = {}  # each column, with its weight in the shortlist
    PAGE_FEATURES: ClassVar[tuple[str, ...]] = ()
    QUERY_FEATURES: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def fit(cls, past: Past) -> Self:
        raise NotImplementedError

    def updated(self, change: Change) -> Self:
        """Take in new and changed pages. Without this, a new one is like any that nobody has visited."""
        return self

    def forget(self, trace: Trace) -> None:
        """Overwrite what an erased visitor left. Without this, each erasure takes a whole fit."""
        raise NotImplementedError

    def votes(self, queries: Queries) -> list[Votes]:
        """Propose candidate pages, with values on the scale of probabilities."""
        return []

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        """Describe the shortlist, which is padded with UNKNOWN. Each array is queries x places x some features."""
        return []

    def query_features(self, queries: Queries) -> list[Floats]:
        """Describe the queries. Each array is queries x some features."""
        return []

    def reason(self, queries: Queries, page: int) -> Reason | None:
        """Give a reason to show a visitor for this page, if there is one. The batch has one query."""
        return None
