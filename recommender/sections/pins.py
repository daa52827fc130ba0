"""The pages that the operator puts at the top of the `next` section."""

from collections.abc import Sequence, Set
from itertools import islice, zip_longest

from recommender.sections.next import Choice
from recommender.snapshot import Snapshot

_PAGES_PER_PATTERN = 250  # more than a trail holds


class Pins:
    def __init__(self, snapshot: Snapshot, patterns: Sequence[str]) -> None:
        pages = snapshot.pages
        ranks = {page: rank for rank, page in enumerate(snapshot.busiest.tolist())}

        def matches(pattern: str) -> list[int]:
            """The very page that it names, then the most visited."""
            found = pages.matching([pattern])
            found.sort(key=lambda page: (pages.urls[page].rstrip("/") != pattern.rstrip("/"), ranks.get(page, 1e9)))
            return found[:_PAGES_PER_PATTERN]

        self._matches = [found for pattern in patterns if (found := matches(pattern))]

    def lead(self, choices: list[Choice], seen: Set[int | None], limit: int) -> list[Choice]:
        """Each pattern gets a page. It gets more only within half the section, so that a wide one cannot fill it."""
        unseen = [list(islice((page for page in found if page not in seen), limit)) for found in self._matches]
        firsts = {pages[0] for pages in unseen if pages}
        in_turn = dict.fromkeys(page for turn in zip_longest(*unseen) for page in turn if page is not None)
        pinned = list(in_turn)[: max(len(firsts), limit // 2)]
        others = [choice for choice in choices if choice.page not in pinned]
        return [*(Choice(page, "reason_pinned") for page in pinned), *others][:limit]
