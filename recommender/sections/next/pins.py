"""The pages that the operator puts at the top of the list."""

from collections.abc import Sequence
from itertools import islice, zip_longest

from recommender.sections.base import ANY_LANGUAGE, Choice, SharedModels, Visit

_PAGES_PER_PATTERN = 250  # more than a trail holds


class Pins:
    def __init__(self, models: SharedModels, patterns: Sequence[str]) -> None:
        pages = models.pages
        ranks = {page: rank for rank, page in enumerate(models.busiest.tolist())}

        def matches(pattern: str) -> list[int]:
            """The pages that a pattern covers: the very one that it names, then the most visited."""
            named = pattern.rstrip("/$")
            found = sorted(pages.curated([pattern]))
            return sorted(found, key=lambda page: (pages.urls[page].rstrip("/") != named, ranks.get(page, 1e9)))

        covered = [found for pattern in patterns if (found := matches(pattern))]
        self._by_language = _by_language(models, covered) if covered else {}

    def lead(self, choices: list[Choice], visit: Visit, limit: int) -> list[Choice]:
        """Put pinned pages first: one for each pattern, and more only while pins fill at most half of the section.

        Only the page that a "not found" address meant stays ahead of them.
        """
        covered = self._by_language.get(visit.language, ())
        unseen = [list(islice(filter(visit.may_show, visit.unseen(found)), limit)) for found in covered]
        firsts = {pages[0] for pages in unseen if pages}
        in_turn = dict.fromkeys(page for turn in zip_longest(*unseen) for page in turn if page is not None)
        pinned = [Choice(page, "reason_pinned") for page in islice(in_turn, max(len(firsts), limit // 2))]
        meant = [choice for choice in choices[:1] if visit.missing and choice.reason == "reason_meant"]
        by_page: dict[int, Choice] = {}
        for choice in (*meant, *pinned, *choices):
            by_page.setdefault(choice.page, choice)
        return list(by_page.values())[:limit]


def _by_language(models: SharedModels, covered: list[list[int]]) -> dict[int, list[list[int]]]:
    """For each language, each pattern's pages in it. A page in another language gives way to its translation."""
    languages, twins = models.content.languages.tolist(), models.content.twins.tolist()
    translations = {(twins[page], languages[page]): page for page in models.pages.titles}

    def in_language(pages: list[int], language: int) -> list[int]:
        if language == ANY_LANGUAGE:
            return pages[:_PAGES_PER_PATTERN]
        own = (page if languages[page] == language else translations.get((twins[page], language)) for page in pages)
        return list(dict.fromkeys(islice((page for page in own if page is not None), _PAGES_PER_PATTERN)))

    spoken = {ANY_LANGUAGE, *languages}
    return {language: [in_language(pages, language) for pages in covered] for language in spoken}
