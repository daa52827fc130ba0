"""From the pages of one list to the cards that a visitor gets."""

from collections.abc import Iterable
from itertools import islice

from recommender.catalog.titles import distinguishing_words
from recommender.sections.base import Choice, Item
from recommender.sections.context import Context


def cards(context: Context, choices: Iterable[Choice]) -> list[tuple[int, Item]]:
    """Return the first choices as items, each with its page."""
    chosen = list(islice(choices, context.settings.suggestions))
    pages = {choice.page for choice in chosen}
    return [(choice.page, choice.item(context, _title(context, choice.page, pages))) for choice in chosen]


def _title(context: Context, page: int, listed: set[int]) -> str:
    """Tell pages of one title apart by their dates, by the pages above them, or by the words of their addresses."""
    titles = context.pages.titles
    if len(twins := [other for other in listed if titles[other] == titles[page]]) == 1:
        return titles[page]
    ways = list(zip(*(_marks(context, twin, twins) for twin in twins), strict=True))
    mark = max(ways, key=lambda marks: len(set(marks)))[twins.index(page)]
    return f"{titles[page]} ({mark})" if mark and mark != titles[page] else titles[page]


def _marks(context: Context, page: int, twins: list[int]) -> tuple[str, str, str]:
    pages = context.pages
    folder = pages.urls[page].rstrip("/").rpartition("/")[0]
    above = context.numbers.get(f"{folder}/", context.numbers.get(folder, -1)) if folder else -1
    words = distinguishing_words(pages.titles[page], pages.urls[page], [pages.urls[twin] for twin in twins])
    return pages.dates.get(page, ""), pages.titles.get(above, ""), words
