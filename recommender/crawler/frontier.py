"""The pages that are due for a fetch, with the most promising first, and those that will be soon. No I/O."""

import heapq
import time
from collections.abc import Callable, Iterable
from itertools import count

from recommender.crawler.limit import Limit
from recommender.crawler.state import CrawlState

HORIZON_SECONDS = 2 * 3600  # `refill` must be called within this time
_URGENT, _ARRIVED, _NEW, _KNOWN, _DOUBTFUL = range(5)


class Frontier:
    """What the site has just gained comes first, then other first fetches, revisits, and pages of a doubtful shape.

    Within each kind the most read come first, then the nearest, then the newest by the sitemaps.
    """

    def __init__(
        self, state: CrawlState, limit: Limit, due: Callable[[str], float], is_urgent: Callable[[str], bool]
    ) -> None:
        self.unfetched: set[str] = set()  # those in line that have never been fetched
        self._state, self._limit, self._due, self._is_urgent = state, limit, due, is_urgent
        self._waiting: set[str] = set()
        self._heap: list[tuple[int, int, int, float, int, str]] = []
        self._later: list[tuple[float, str]] = []
        self._order = count()

    def __len__(self) -> int:
        return len(self._waiting)

    def refill(self) -> None:
        self.unfetched, self._waiting, self._heap, self._later = set(), set(), [], []
        self._state.left_out.clear()
        self.add(self._state.reach.pages)

    def add(self, pages: Iterable[str]) -> None:
        """Put pages in line, each when it is due."""
        state, now = self._state, time.time()
        for page in pages:
            if page in self._waiting or page not in state.reach.pages:
                continue
            if (due := self._due(page)) > now:
                if due < now + HORIZON_SECONDS:
                    heapq.heappush(self._later, (due, page))
            elif self._limit.has_place(page):
                self._push(page)
            else:
                state.left_out.add(page)

    def wake(self) -> None:
        """Put in line the pages that have come due. One that was fetched meanwhile has another turn."""
        now = time.time()
        while self._later and self._later[0][0] <= now:
            if self._due(page := heapq.heappop(self._later)[1]) <= now:
                self.add([page])

    def discard(self, page: str) -> None:
        self._waiting.discard(page)
        self.unfetched.discard(page)

    def pop(self) -> str | None:
        """Return the next page. Each is judged again here, by what was learned while it waited."""
        state = self._state
        while self._heap:
            kind, *_, page = heapq.heappop(self._heap)
            if page not in self._waiting:
                continue
            self.discard(page)
            source = state.reach.pages[page].source
            if not self._limit.has_place(page):
                state.left_out.add(page)
            elif source and state.is_given_up(page, source):
                state.is_stale = True
            elif self._kind(page) > kind or self._due(page) > time.time():
                self.add([page])
            elif not state.reach.acts(page):
                return page
        return None

    def _push(self, page: str) -> None:
        state = self._state
        visitors, lastmod = self._limit.priority(page), state.lastmods.get(page, 0)
        cost = state.reach.pages[page].cost
        heapq.heappush(self._heap, (self._kind(page), -visitors, cost, -lastmod, next(self._order), page))
        self._waiting.add(page)
        if page not in state.notes:
            self.unfetched.add(page)

    def _kind(self, page: str) -> int:
        if self._is_urgent(page) or (page in self._state.seeds and page not in self._state.notes):
            return _URGENT
        if self._state.dead_ends.is_doubtful(page):
            return _DOUBTFUL
        return _KNOWN if page in self._state.notes else _ARRIVED if page in self._state.arrivals else _NEW
