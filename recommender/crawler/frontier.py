"""The pages that are due for a fetch, with the most promising first. No I/O."""

import heapq
from collections.abc import Callable, Iterable
from itertools import count

from recommender.crawler.ledger import Ledger

_URGENT, _NEW, _KNOWN, _DOUBTFUL = range(4)


class Frontier:
    """New pages come before revisits, and those of a doubtful shape last. Within each kind, the nearest come first."""

    def __init__(self, ledger: Ledger, is_urgent: Callable[[str], bool]) -> None:
        self._ledger = ledger
        self._is_urgent = is_urgent
        self._heap: list[tuple[int, int, int, str]] = []
        self._order = count()

    def __len__(self) -> int:
        return len(self._heap)

    def clear(self) -> None:
        self._heap.clear()

    def add(self, pages: Iterable[str]) -> None:
        for page in pages:
            heapq.heappush(self._heap, (self._kind(page), self._ledger.reach.pages[page].cost, next(self._order), page))

    def pop(self) -> str | None:
        """Return the next page. Each is judged again here, by what was learned while it waited."""
        ledger = self._ledger
        while self._heap:
            kind, _, _, page = heapq.heappop(self._heap)
            source = ledger.reach.pages[page].source
            if source and ledger.is_given_up(page, source):
                ledger.unsettled = True  # which frees its place among crawl_max_pages
            elif self._kind(page) > kind:
                self.add([page])
            else:
                return page
        return None

    def _kind(self, page: str) -> int:
        if self._is_urgent(page):
            return _URGENT
        if self._ledger.shapes.is_doubtful(page):
            return _DOUBTFUL
        return _KNOWN if page in self._ledger.notes else _NEW
