"""The pages that the operator puts at the top of the list."""

from collections.abc import Sequence
from itertools import islice, zip_longest

from recommender.sections.base import Choice
from recommender.sections.context import SharedModels, Visit

_PAGES_PER_PATTERN = 250  # more than a trail holds


class Pins:
    def __init__(self, models: SharedModels, patterns: Sequence[str]) -> None:
        pages = models.pages
        ranks = {page: rank for rank, page in enumerate(models.busiest.tolist())}

        def matches(pattern: str) -> list[int]:
            """The pages that a pattern covers: the very one that it names, then the most visited."""
            found = pages.matching([pattern])
            found.sort(key=lambda page: (pages.urls[page].rstrip("/") != pattern.rstrip("/$"), ranks.get(page, 1e9)))
            return found[:_PAGES_PER_PATTERN]

        self._matches = [found for pattern in patterns if (found := matches(pattern))]

    def lead(self, choices: list[Choice], visit: Visit, limit: int) -> list[Choice]:
        """Put pinned pages first: one for each pattern, and more only while pins fill at most half of the section."""
        unseen = [list(islice(visit.unseen(found), limit)) for found in self._matches]
        firsts = {pages[0] for pages in unseen if pages}
        in_turn = dict.fromkeys(page for turn in zip_longest(*unseen) for page in turn if page is not None)
        pinned = list(in_turn)[: max(len(firsts), limit // 2)]
        others = [choice for choice in choices if choice.page not in pinned]
        return [*(Choice(page, "reason_pinned") for page in pinned), *others][:limit]
