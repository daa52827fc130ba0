"""From the pages of one list to the cards that a visitor gets."""

from collections import Counter
from collections.abc import Iterable

from recommender.sections.base import Choice, Item
from recommender.sections.context import Context


def cards(context: Context, choices: Iterable[Choice]) -> list[tuple[int, Item]]:
    """Return the first choices as items, each with its page.

    Two with one title are told apart by date, or else by the page above them. Failing that, the second is left out.
    """
    titles, chosen = context.pages.titles, dict[object, tuple[Choice, str]]()
    for choice in choices:
        mark = context.pages.dates.get(choice.page) or _title_above(context, choice.page)
        # A section with its own kind of choice names its items itself.
        chosen.setdefault((titles[choice.page], mark) if type(choice) is Choice else len(chosen), (choice, mark))
        if len(chosen) == context.settings.suggestions:
            break
    uses = Counter(titles[choice.page] for choice, _ in chosen.values())
    return [
        (choice.page, choice.item(context, f"{title} ({mark})" if uses[title] > 1 and mark else title))
        for choice, mark in chosen.values()
        for title in [titles[choice.page]]
    ]


def _title_above(context: Context, page: int) -> str:
    folder = context.pages.urls[page].rstrip("/").rpartition("/")[0]
    above = context.numbers.get(f"{folder}/", context.numbers.get(folder, -1))
    return context.pages.titles.get(above, "") if folder else ""
