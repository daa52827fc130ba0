"""From the pages of one list to the cards that a visitor gets."""

from collections.abc import Iterable
from itertools import islice

from recommender.sections.base import Choice, Item
from recommender.sections.context import Context


def cards(context: Context, choices: Iterable[Choice]) -> list[tuple[int, Item]]:
    """Return the first choices as items, each with its page. Two with one title are told apart by URL."""
    titles, urls = context.pages.titles, context.pages.urls
    chosen = list(islice(choices, context.settings.suggestions))
    named = [titles[choice.page] for choice in chosen]
    return [
        (choice.page, choice.item(context, title if named.count(title) == 1 else f"{title} ({urls[choice.page]})"))
        for choice, title in zip(chosen, named, strict=True)
    ]
