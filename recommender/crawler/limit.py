"""Keeping the catalog within `crawl_max_pages`, as a cache of the pages that are new or most read."""

import heapq
import time
from collections.abc import Callable
from typing import NamedTuple

from recommender.crawler.reach import PAGE_NUMBER
from recommender.crawler.state import CrawlState
from recommender.view import DAY_SECONDS

# So long, a page is kept whoever reads it, while such pages fill at most half the catalog.
NEW_SECONDS = 2 * DAY_SECONDS
MARGIN = 2  # a page needs so many times the visitors of the one that it evicts, or the two would take turns


class _Worth(NamedTuple):
    visitors: int
    is_listing: bool
    date: float
    nearness: int
    page: str


class Limit:
    def __init__(self, state: CrawlState, most: int, is_needed: Callable[[str], bool]) -> None:
        self._state, self._most, self._is_needed = state, most, is_needed
        self._heap: list[_Worth] | None = None  # made when the catalog is full
        self._new: list[tuple[float, str]] = []  # the new pages, which are not in that heap

    def is_full(self) -> bool:
        return len(self._state.notes) >= self._most

    def has_place(self, page: str) -> bool:
        """Whether a page would be kept if it were fetched."""
        state = self._state
        if page in state.notes or not self.is_full() or self._is_needed(page):
            return True
        route = state.reach.pages.get(page)
        if route and route.source and route.source not in state.notes and page not in state.listed:
            return False  # the page that led to it was evicted
        if not (visitors := state.traffic.visitors.get(page, 0)) and page not in state.arrivals:
            return False
        least = self._least()
        return least is not None and (page in state.arrivals or visitors > MARGIN * least.visitors)

    def priority(self, page: str) -> int:
        """Return a page's visitors. A likely listing gets enough for a place, since it may lead to the most read."""
        state, source = self._state, self._state.reach.pages[page].source
        visitors, middle = state.traffic.visitors.get(page, 0), state.traffic.visitors_at(self._most // 2)
        if visitors >= middle or not source or page in state.notes:
            return visitors
        is_archive = not state.listed and (number := PAGE_NUMBER.search(page)) and number[1]
        return middle if is_archive or source == state.home else visitors

    def admit(self, page: str) -> None:
        """Make room for a page that has just had its first fetch."""
        self._offer(page)
        self._evict()

    def review(self) -> None:
        """Judge every page again, after the links or the traffic were counted anew."""
        self._heap = None
        self._evict()

    def _evict(self) -> None:
        state = self._state
        while len(state.notes) > self._most and (least := self._least()):
            state.forget([least.page])
            if route := state.reach.pages.get(least.page):
                state.left_out.add(least.page)
                self._offer(route.source)

    def _offer(self, page: str) -> None:
        if self._heap is None or (note := self._state.notes.get(page)) is None:
            return
        if (
            page in self._state.reach.pages
            and abs(time.time() - (born := note.published or note.appeared)) < NEW_SECONDS
        ):
            heapq.heappush(self._new, (born, page))
            if len(self._new) <= self._most // 2 or (page := heapq.heappop(self._new)[1]) not in self._state.notes:
                return
        heapq.heappush(self._heap, self._worth(page))

    def _least(self) -> _Worth | None:
        if self._heap is None:
            self._heap, self._new = [], []
            for page in self._state.notes:
                self._offer(page)
        while self._heap:
            page = self._heap[0].page
            if page not in self._state.notes or self._is_needed(page) or self._is_a_route(page):
                heapq.heappop(self._heap)
            elif (worth := self._worth(page)) > self._heap[0]:
                heapq.heapreplace(self._heap, worth)
            else:
                return worth
        return None

    def _worth(self, page: str) -> _Worth:
        state, note = self._state, self._state.notes[page]
        if (route := state.reach.pages.get(page)) is None:
            return _Worth(-1, False, note.checked, 0, page)
        date = note.published or note.appeared or state.lastmods.get(page, 0)
        return _Worth(state.traffic.visitors.get(page, 0), note.listing, date, -route.cost, page)

    def _is_a_route(self, page: str) -> bool:
        """Whether a page of the catalog is reached through this one."""
        state = self._state
        routes = ((lead, state.reach.pages.get(lead)) for lead in state.notes[page].leads if lead in state.notes)
        return any(
            route and route.source == page and not (lead in state.listed or state.notes[lead].archived)
            for lead, route in routes
        )
