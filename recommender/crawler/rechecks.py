"""Rechecking the pages that are being suggested sooner than the rest, products first. No I/O.

Anyone can ask for suggestions, so these checks are rate-limited.
"""

import heapq
import time
from collections.abc import Iterable

from recommender.crawler.discovery import TokenBucket
from recommender.crawler.state import CrawlState
from recommender.view import DAY_SECONDS

BURST, PER_MINUTE = 20, 12
# A suggested page is due after this share of `recrawl_hours`, and a product within an hour.
PRODUCT_SHARE, PAGE_SHARE = 1 / 24, 1 / 8


class Rechecks:
    def __init__(self, state: CrawlState, period: float) -> None:
        self._state = state
        self._pauses = min(period, DAY_SECONDS) * PRODUCT_SHARE, period * PAGE_SHARE
        # Products, and then other pages, by when each was last checked.
        self._heaps: tuple[list[tuple[float, str]], ...] = [], []
        self._waiting: set[str] = set()
        self._bucket = TokenBucket(BURST, PER_MINUTE)

    def observe(self, pages: Iterable[str]) -> None:
        for page in pages:
            if page not in self._waiting and self._state.is_public(page):
                self._waiting.add(page)
                heapq.heappush(self._heaps[page not in self._state.products], (self._state.notes[page].checked, page))

    def next_page(self) -> str | None:
        """Return a page that is due, and has not been checked since it was suggested."""
        for heap, pause in zip(self._heaps, self._pauses, strict=True):
            while heap and heap[0][0] + pause <= time.time() and self._bucket.has_room():
                checked, page = heapq.heappop(heap)
                self._waiting.remove(page)
                if self._state.is_public(page) and self._state.notes[page].checked == checked:
                    self._bucket.spend()
                    return page
        return None
