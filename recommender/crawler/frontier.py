"""The pages that are due for a fetch, with the most promising first. No I/O."""

import heapq
from collections.abc import Callable, Iterable
from itertools import count

from recommender.crawler.state import CrawlState

_URGENT, _NEW, _KNOWN, _DOUBTFUL = range(4)


class Frontier:
    """New pages come before revisits, and those of a doubtful shape last. Within each kind, the nearest come first."""

    def __init__(self, state: CrawlState, is_urgent: Callable[[str], bool]) -> None:
        self._state = state
        self._is_urgent = is_urgent
        self._heap: list[tuple[int, int, int, str]] = []
        self._order = count()

    def __len__(self) -> int:
        return len(self._heap)

    def clear(self) -> None:
        self._heap.clear()

    def add(self, pages: Iterable[str]) -> None:
        for page in pages:
            heapq.heappush(self._heap, (self._kind(page), self._state.reach.pages[page].cost, next(self._order), page))

    def pop(self) -> str | None:
        """Return the next page. Each is judged again here, by what was learned while it waited."""
        state = self._state
        while self._heap:
            kind, _, _, page = heapq.heappop(self._heap)
            source = state.reach.pages[page].source
            if source and state.is_given_up(page, source):
                state.is_stale = True  # which frees its place among crawl_max_pages
            elif self._kind(page) > kind:
                self.add([page])
            else:
                return page
        return None

    def _kind(self, page: str) -> int:
        if self._is_urgent(page):
            return _URGENT
        if self._state.dead_ends.is_doubtful(page):
            return _DOUBTFUL
        return _KNOWN if page in self._state.notes else _NEW
