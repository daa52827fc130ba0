"""From ranked pages to a visitor's cards: no two alike, each with a reason, a distinct title and a current price."""

import time
from collections.abc import Iterable, Iterator
from itertools import batched, islice

from msgspec.structs import replace

from recommender.arrays import Ints
from recommender.catalog.page import Price
from recommender.catalog.titles import distinguishing_words
from recommender.impressions import item_id
from recommender.ranking.ranker import Ranking
from recommender.ranking.signal import Reason
from recommender.sections.choices import Choice, Item
from recommender.sections.context import Context
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.view import DAY_SECONDS

# What is said in place of a reason that would name a page which may not be named.
_UNNAMED = {"reason_like_read": "reason_like_visit", "reason_together": "reason_same_readers"}

_MIN_PRICE_SECONDS = 60
_MAX_PRICE_SECONDS = DAY_SECONDS
CLOCK_SKEW_SECONDS = 300  # between the crawler's machine and a proxy's


def explained(context: Context, visit: Visit, ranking: Ranking, pages: Ints, otherwise: str) -> Iterator[Choice]:
    """Yield those of `pages` that are fresh, each with its first reason that may be shown, or else `otherwise`."""
    fresh = visit.fresh(Choice(page, otherwise) for page in pages.tolist())
    for choices in batched(fresh, context.settings.suggestions):
        for choice, reasons in zip(choices, ranking.reasons([choice.page for choice in choices]), strict=True):
            yield next(_allowed_reasons(context, visit, choice.page, reasons), choice)


def _allowed_reasons(context: Context, visit: Visit, page: int, reasons: Iterable[Reason]) -> Iterator[Choice]:
    for label, named in reasons:
        # Only a visitor who has asked to be remembered is told what they have read.
        if named is None or (visit.visitor is not None and context.may_name(named)):
            yield Choice(page, label, named)
        elif label in _UNNAMED:
            yield Choice(page, _UNNAMED[label])


def cards(context: Context, section: str, choices: Iterable[Choice]) -> Iterator[tuple[int, Item]]:
    """Yield the first choices as items, each with its page."""
    chosen = list(islice((choice for choice in choices if choice.is_admitted(context)), context.settings.suggestions))
    titles = {choice.page: context.pages.titles[choice.page] for choice in chosen}
    for place, choice in enumerate(chosen):
        item = choice.item(context, _title(context, choice.page, titles))
        yield choice.page, replace(item, id=item_id(context.pages.urls[choice.page], place, section, choice.reason))


def _title(context: Context, page: int, titles: dict[int, str]) -> str:
    """Return a page's title. Where others in the list share it, add its date, its parent or words of its address."""
    if len(twins := [other for other in titles if titles[other] == titles[page]]) == 1:
        return titles[page]
    ways = list(zip(*(_marks(context, twin, twins) for twin in twins), strict=True))
    mark = max(ways, key=lambda marks: len(set(marks)))[twins.index(page)]
    return f"{titles[page]} ({mark})" if mark and mark != titles[page] else titles[page]


def _marks(context: Context, page: int, twins: list[int]) -> tuple[str, str, str]:
    pages = context.pages
    folder = pages.urls[page].rstrip("/").rpartition("/")[0]
    above = context.numbers.get(f"{folder}/", context.numbers.get(folder, -1)) if folder else -1
    parent = pages.titles.get(above, "") if context.access is None else ""  # not worth a request of its own
    words = distinguishing_words(pages.titles[page], pages.urls[page], [pages.urls[twin] for twin in twins])
    return pages.dates.get(page, ""), parent, words


class ConfirmedPrices:
    """Whether a snapshot's price may still be shown. The crawler's confirmations reach a proxy without a new one."""

    def __init__(self, settings: Settings) -> None:
        self.pages: dict[str, tuple[Price | None, float]] = {}  # what the crawler last saw on each, and when
        # One revisit may be late or fail.
        self._lifetime = min(max(2 * settings.recrawl_hours * 3600, _MIN_PRICE_SECONDS), _MAX_PRICE_SECONDS)

    def holds(self, page: str, price: object) -> bool:
        seen, when = self.pages.get(page, (None, 0))
        return seen == price and -CLOCK_SKEW_SECONDS <= time.time() - when <= self._lifetime
