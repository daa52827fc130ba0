"""The pages that the operator puts at the top of the list."""

from collections.abc import Sequence
from itertools import islice, zip_longest

import numpy as np

from recommender.arrays import Ints
from recommender.sections.choices import PINNED, Choice
from recommender.sections.context import SharedModels
from recommender.sections.rules import Rules
from recommender.sections.visit import ANY_LANGUAGE, Visit

_PAGES_PER_PATTERN = 250  # more than a trail holds


class Pins:
    def __init__(self, models: SharedModels, rules: Rules, patterns: Sequence[str]) -> None:
        """`patterns` are pinned on every page."""
        self._models, self._rules, self._patterns = models, rules, patterns
        self._found: dict[tuple[str, int], Ints] = {}

    def lead(self, choices: list[Choice], visit: Visit, limit: int) -> list[Choice]:
        """Put pinned pages first: one for each pattern, and more only while pins fill at most half of the section.

        The pins of this page's rules come before the site's. Only the page that a "not found" address meant stays
        ahead of them.
        """
        unseen: list[list[int]] = []
        firsts: set[int] = set()
        for pattern in (*visit.rules.pins, *self._patterns):
            if len(firsts) < limit and (pages := self._unseen(pattern, visit, limit)):
                unseen.append(pages)
                firsts.add(pages[0])
        in_turn = dict.fromkeys(page for turn in zip_longest(*unseen) for page in turn if page is not None)
        pinned = [Choice(page, PINNED) for page in islice(in_turn, max(len(firsts), limit // 2))]
        meant = [choice for choice in choices[:1] if visit.missing and choice.reason == "reason_meant"]
        by_page: dict[int, Choice] = {}
        for choice in (*meant, *pinned, *choices):
            by_page.setdefault(choice.page, choice)
        return list(by_page.values())[:limit]

    def _unseen(self, pattern: str, visit: Visit, limit: int) -> list[int]:
        pages = self._pages(pattern, visit.language)
        if visit.rules.banned is not None:
            pages = pages[~visit.rules.banned[pages]]
        unseen = visit.unseen(pages[:_PAGES_PER_PATTERN].tolist())
        return list(islice((page for page in unseen if visit.may_show(page, is_pinned=True)), limit))

    def _pages(self, pattern: str, language: int) -> Ints:
        """The pages that a pattern covers: the very one that it names, then the most visited.

        A page in another language gives way to its translation.
        """
        if (pattern, language) not in self._found:
            models, content = self._models, self._models.content
            if language == ANY_LANGUAGE:
                pages, named = self._rules.covered(pattern), pattern.rstrip("/$")
                firsts = [page for url in (named, f"{named}/") if (page := models.pages.urls.number(url)) is not None]
                firsts += models.busiest.tolist()
                pages = np.append(np.array(firsts, int)[np.isin(firsts, pages)], pages)
            else:
                pages, own = self._pages(pattern, ANY_LANGUAGE), models.pages.public & (content.languages == language)
                by_twin = np.full(len(own), -1)
                by_twin[content.twins[own]] = np.flatnonzero(own)
                pages = np.where(own[pages], pages, by_twin[content.twins[pages]])
            pages = pages[np.sort(np.unique(pages, return_index=True)[1])]
            self._found[pattern, language] = pages[pages >= 0].astype(np.int32)
        return self._found[pattern, language]
