"""When each page is due for a fetch: soon if it changes or is read, and seldom if nobody reads it. No I/O."""

import heapq
import time
import zlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from recommender.catalog import reader
from recommender.catalog.page import Note, Refusal
from recommender.crawler.sitemaps import is_unchanged
from recommender.crawler.state import CrawlState
from recommender.crawler.token_bucket import TokenBucket
from recommender.view import DAY_SECONDS

GATE_SECONDS = 300
GIVE_UP_SECONDS = DAY_SECONDS  # a page that fails for this long stops being public
# Pages that change or matter are revisited more often than `recrawl_hours`: by these factors, but not within a minute.
CHANGING_SPEEDUP = 24
BUSY_SPEEDUP = 8
MIN_PAUSE_SECONDS = 60
# Past so many of the most read pages, the pause grows with a page's rank.
PROMPT_PAGES = 5000
UNCHANGED_SLOWDOWN = 4  # where a sitemap says that the page is as it was
MAX_SLOWDOWN = 30

RECHECK_BURST, RECHECKS_PER_MINUTE = 20, 12
# A suggested page is due after this share of `recrawl_hours`, and a product within an hour.
PRODUCT_SHARE, PAGE_SHARE = 1 / 24, 1 / 8

GUEST_BURST, GUEST_PER_MINUTE = 60, 6
IN_USE_SPEEDUP = 8


class _Retry(NamedTuple):
    since: float
    pause: float
    at: float


class Revisits:
    def __init__(self, state: CrawlState, period: float, is_gate: Callable[[str], bool]) -> None:
        """With an endless `period`, every page is due once."""
        self.retries: dict[str, _Retry] = {}
        self._state, self._period, self._is_gate = state, period, is_gate
        self._began, self._once = time.time(), period == float("inf")
        self.stale_before = self._began if self._once else 0  # a page that was fetched before this is due

    def order(self, stale_before: float) -> None:
        self.stale_before = stale_before
        self.retries = {page: retry._replace(at=0) for page, retry in self.retries.items()}

    def retry_later(self, page: str) -> bool:
        """Record a failure. Return whether the page has failed for so long that it stops being public."""
        now, last = time.time(), self.retries.get(page)
        pause = min(2 * last.pause if last else 1, 10 if page in self._state.seeds else 900)
        self.retries[page] = _Retry(last.since if last else now, pause, float("inf") if self._once else now + pause)
        return now - self.retries[page].since > GIVE_UP_SECONDS

    def due(self, page: str) -> float:
        if retry := self.retries.get(page):
            return retry.at
        note = self._state.notes.get(page)
        if note is None or not note.checked or note.checked < self.stale_before:
            return 0
        if note.checked > time.time() + self._period:
            return 0  # by a clock that was wrong
        if not note.refusal and note.reader != reader.VERSION:
            return 0  # an upgrade reads more in it
        if self._once:
            return float("inf")
        if note.refusal and page in self._state.seeds:
            # The whole crawl depends on the home page: look again soon, and at once after a restart.
            return 0 if note.checked < self._began else note.checked + min(self._period, 60)
        soon = self._is_gate(page) or note.refusal == Refusal.FAILING
        pause = self._pause(page, note)
        return note.checked + (min(pause, GATE_SECONDS) if soon else pause)

    def _pause(self, page: str, note: Note) -> float:
        if note.suspicion:
            return 0
        state, lastmod = self._state, self._state.lastmods.get(page, 0)
        if lastmod > note.checked:
            pause = self._period / CHANGING_SPEEDUP
        elif page in state.traffic.busy or page in state.seeds:
            pause = self._period / BUSY_SPEEDUP
        else:
            pause = self._period * self._slowdown(page, note, lastmod)
        if note.changed and not note.refusal:
            # The longer ago a page changed, the less often it is fetched.
            pause = min(pause, max(self._period / CHANGING_SPEEDUP, (note.checked - note.changed) / 2))
        return max(pause, min(self._period, MIN_PAUSE_SECONDS))

    def _slowdown(self, page: str, note: Note, lastmod: float) -> float:
        state = self._state
        slowdown = max(1, min(state.traffic.rank(page), len(state.notes)) / PROMPT_PAGES)
        # A lastmod seldom follows a product's price, or the links of a listing.
        if is_unchanged(lastmod, note.checked) and not (note.listing or page in state.products):
            slowdown *= UNCHANGED_SLOWDOWN
        # Pages that were fetched in one day must not all come due in one day.
        spread = 1 - zlib.crc32(page.encode()) / 2**33
        return 1 + (min(slowdown, MAX_SLOWDOWN) - 1) * spread


class Rechecks:
    """Chooses the suggested pages to check sooner than the rest, products first."""

    def __init__(self, state: CrawlState, period: float) -> None:
        self._state = state
        self._pauses = min(period, DAY_SECONDS) * PRODUCT_SHARE, period * PAGE_SHARE
        # Products, and then other pages, by when each was last checked.
        self._heaps: tuple[list[tuple[float, str]], ...] = [], []
        self._waiting: set[str] = set()
        self._bucket = TokenBucket(RECHECK_BURST, RECHECKS_PER_MINUTE)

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


class GuestRevisits:
    """Chooses the pages that a guest fetches again: those that people have read, ever more seldom after each view."""

    def __init__(self, state: CrawlState, period: float) -> None:
        self.stale_before = 0.0  # a page that was fetched before this is due
        self._state, self._period = state, period
        self._heap: list[tuple[float, str]] = []
        self._unchecked: list[str] = []
        self._ration = TokenBucket(GUEST_BURST, GUEST_PER_MINUTE)

    def refill(self, *, everything: bool) -> None:
        """With `everything`, the pages that have to be probed for a new gate are due too, read or not."""
        state = self._state
        read = (page for page in state.notes if page in state.traffic.latest or page in state.seeds)
        self._heap = sorted((self._due(page), page) for page in read)
        self._unchecked = [page for page, note in state.notes.items() if everything and not note.checked]

    def add(self, page: str) -> None:
        if page in self._state.notes:
            heapq.heappush(self._heap, (self._due(page), page))

    def take(self, may_fetch: Callable[[str], bool]) -> str | None:
        """Return a page that is due. One that may not be fetched waits for the next `refill`."""
        notes, now = self._state.notes, time.time()
        while self._ration.has_room() and (self._unchecked or (self._heap and self._heap[0][0] <= now)):
            page = self._unchecked.pop() if self._unchecked else heapq.heappop(self._heap)[1]
            if page not in notes:
                continue
            if self._due(page) > now:
                self.add(page)
            elif may_fetch(page):
                self._ration.spend()
                heapq.heappush(self._heap, (now + self._least_pause(), page))
                return page
        return None

    def _least_pause(self) -> float:
        return max(self._period / CHANGING_SPEEDUP, min(self._period, MIN_PAUSE_SECONDS))

    def _due(self, page: str) -> float:
        note, traffic = self._state.notes[page], self._state.traffic
        if not note.checked or note.suspicion or note.checked > time.time() + self._period:
            return 0
        if note.checked < self.stale_before:
            return 0
        is_in_use = traffic.last_view > note.checked
        if page not in traffic.latest or note.refusal:
            return note.checked + self._period if is_in_use and page in self._state.seeds else float("inf")
        # The time since the last view doubles with each fetch. While others are read, it grows more slowly.
        pause = note.checked - traffic.latest[page]
        if is_in_use:
            pause = min(pause, max(self._period, pause / IN_USE_SPEEDUP))
        return note.checked + max(pause, self._least_pause())
