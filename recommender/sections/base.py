"""The interface of every section, and what it is given to fit and to choose."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from msgspec import UNSET, Struct, UnsetType

from recommender.catalog.page import Page, Price
from recommender.models.interest import Ratings
from recommender.sections.context import Context, SharedModels, Visit

if TYPE_CHECKING:
    from recommender.trails import Trails  # it imports Polars, which a proxy does without


class Evidence(NamedTuple):
    """The training data of sections."""

    trails: "Trails"
    catalog: Mapping[str, Page]
    ratings: Ratings
    models: SharedModels


class Item(Struct, frozen=True):
    """A suggestion as the visitor gets it."""

    url: str
    title: str
    reason: str
    description: str = ""
    picture: str = ""  # a path, or an address on the host where the site keeps its pictures
    date: str | UnsetType = UNSET
    price: Price | UnsetType = UNSET
    version: str | UnsetType = UNSET  # of the manual, where that is not the one being read
    language: str | UnsetType = UNSET


class Choice(Struct, frozen=True):
    """A page that a section chose, with the reason to show."""

    page: int
    reason: str  # the name of a label
    named: int | None = None  # the public page whose title stands for {title} in that label
    version: str = ""  # the name of the page's, where that is not the one being read

    def item(self, context: Context, title: str) -> Item:
        pages = context.pages
        named = "" if self.named is None else pages.titles[self.named]
        # Not str.format: any other brace in a label is the operator's own text.
        reason = context.labels[self.reason].replace("{title}", named)
        return Item(
            context.address(self.page),
            title,
            reason,
            pages.descriptions.get(self.page, ""),
            pages.pictures.get(self.page, ""),
            date=pages.dates.get(self.page, UNSET),
            price=pages.prices.get(self.page, UNSET),
            version=self.version or UNSET,
            language=pages.languages.get(self.page) or UNSET,
        )


class Section(Struct, frozen=True, tag=True):
    """One list of suggestions. Its fields are what it has learned, and go into the snapshot."""

    ID: ClassVar[str]
    # Its heading, which is also its tab, goes under its ID. The names of reasons begin with "reason_".
    LABELS: ClassVar[dict[str, str]]

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        """Learn from the site's views and catalog. `earlier` is the last fit, for work that need not be repeated."""
        return cls()

    def choose(self, context: Context, visit: Visit) -> Iterable[Choice]:
        """Give pages, best first. The first few public ones are shown. This runs on the proxy's event loop."""
        raise NotImplementedError

    def without(self, gone: Mapping[int, str]) -> Self:
        """Forget the words of pages that are no longer public, given by number and URL.

        A section that holds only page numbers need do nothing.
        """
        return self
