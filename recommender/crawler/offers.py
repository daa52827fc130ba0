"""Checking the pages that are being suggested sooner than the rest, and products before all. No I/O.

Anyone can ask for suggestions, so these checks are rationed.
"""

import heapq
import time
from collections.abc import Iterable

from recommender.crawler.ledger import Ledger
from recommender.crawler.lookout import Ration
from recommender.view import DAY_SECONDS

BURST, PER_MINUTE = 20, 12
# A suggested page is due after this share of `recrawl_hours`, and a product within an hour.
PRODUCT_SHARE, PAGE_SHARE = 1 / 24, 1 / 8


class Offers:
    def __init__(self, ledger: Ledger, period: float) -> None:
        self._ledger = ledger
        self._pauses = min(period, DAY_SECONDS) * PRODUCT_SHARE, period * PAGE_SHARE
        # Products, and then other pages, by when each was last checked.
        self._heaps: tuple[list[tuple[float, str]], ...] = [], []
        self._waiting: set[str] = set()
        self._ration = Ration(BURST, PER_MINUTE)

    def observe(self, pages: Iterable[str]) -> None:
        for page in pages:
            if page not in self._waiting and self._ledger.is_public(page):
                self._waiting.add(page)
                heapq.heappush(self._heaps[page not in self._ledger.products], (self._ledger.notes[page].checked, page))

    def next_page(self) -> str | None:
        """Return a page that is due, and has not been checked since it was suggested."""
        for heap, pause in zip(self._heaps, self._pauses, strict=True):
            while heap and heap[0][0] + pause <= time.time() and self._ration.has_room():
                checked, page = heapq.heappop(heap)
                self._waiting.remove(page)
                if self._ledger.is_public(page) and self._ledger.notes[page].checked == checked:
                    self._ration.spend()
                    return page
        return None
