"""The interface of every section, and the data that it is fitted to."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from msgspec import Struct

from recommender.catalog.page import Page
from recommender.content.model import Change
from recommender.models.interest import Ratings
from recommender.sections.choices import Choice
from recommender.sections.context import Context, SharedModels
from recommender.sections.visit import Visit

if TYPE_CHECKING:
    from recommender.trails import Trails  # it imports Polars, which a proxy does without


class Evidence(NamedTuple):
    """The training data of sections."""

    trails: "Trails"
    catalog: Mapping[str, Page]
    ratings: Ratings
    models: SharedModels


class Section(Struct, frozen=True, tag=True):
    """One list of suggestions. Its fields are what it has learned, and go into the snapshot."""

    ID: ClassVar[str]
    # Its heading, which is also its tab, goes under its ID. The names of reasons begin with "reason_".
    LABELS: ClassVar[dict[str, str]]

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        """Learn from the site's views and catalog. `earlier` is the last fit, for work that need not be repeated."""
        return cls()

    def updated(self, change: Change) -> Self:
        """Take in new and changed pages. Without this, the section meets them at the next fit."""
        return self

    def choose(self, context: Context, visit: Visit) -> Iterable[Choice]:
        """Give pages, best first. The first few public ones are shown. This runs on the proxy's event loop."""
        raise NotImplementedError

    def without(self, gone: Mapping[int, str]) -> Self:
        """Forget the words of pages that are no longer public, given by number and URL.

        A section that holds only page numbers need do nothing.
        """
        return self
