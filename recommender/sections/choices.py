"""A page that a section chose, and the item that a visitor gets for it."""

from msgspec import UNSET, Struct, UnsetType

from recommender.catalog.page import Price
from recommender.sections.context import Context

PINNED = "reason_pinned"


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
    id: str = ""  # see `impressions`


class Choice(Struct, frozen=True):
    """A page that a section chose, with the reason to show."""

    page: int
    reason: str  # the name of a label
    named: int | None = None  # the public page whose title stands for {title} in that label
    version: str = ""  # the name of the page's, where that is not the one being read

    def is_admitted(self, context: Context) -> bool:
        """See `Context.admits`. A choice that shows other words than its page's card must add those."""
        return context.admits(self.page) and (self.named is None or context.admits(self.named))

    def item(self, context: Context, title: str) -> Item:
        pages = context.pages
        named = "" if self.named is None else pages.titles[self.named]
        # Not str.format: any other brace in a label is the operator's own text.
        reason = context.labels[self.reason].replace("{title}", named)
        # A page's words cannot prove that the visitor gets the picture or the price that the crawler's account got.
        is_for_all = context.access is None
        return Item(
            context.address(self.page),
            title,
            reason,
            pages.descriptions.get(self.page, ""),
            pages.pictures.get(self.page, "") if is_for_all else "",
            date=pages.dates.get(self.page, UNSET),
            price=(is_for_all and pages.price(self.page)) or UNSET,
            version=self.version or UNSET,
            language=pages.languages.get(self.page) or UNSET,
        )
