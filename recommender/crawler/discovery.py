"""The fetches that visits prompt, and telling new pages from old ones that are only new to the crawler. No I/O.

A view of an unknown page prompts a fetch of the pages that may link to it, and the page itself is fetched only if one
does. A suggested page is rechecked early. Anyone can report a view or ask for suggestions, so both are rate-limited.
"""

import heapq
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cachetools import FIFOCache, LRUCache

from recommender.catalog.page import Note, Refusal
from recommender.crawler.state import CrawlState
from recommender.urls import MASK
from recommender.view import DAY_SECONDS, View

PAUSE_SECONDS = 20  # between looks at one page, or at the sitemaps
MAX_PAUSE_SECONDS = 3600  # the pause for one viewed page doubles each time, up to this
_MAX_WANTED = 200
_MAX_REMEMBERED = 10_000
_UNPUBLISHED = ("answers 404", Refusal.SAYS_NOT_FOUND, Refusal.NOINDEX)

RECHECK_BURST, RECHECKS_PER_MINUTE = 20, 12
# A suggested page is due after this share of `recrawl_hours`, and a product within an hour.
PRODUCT_SHARE, PAGE_SHARE = 1 / 24, 1 / 8


class TokenBucket:
    """A token bucket of requests, which may be overdrawn once."""

    def __init__(self, burst: int, per_minute: int) -> None:
        self._seconds = 60 / per_minute
        self._credit = burst * self._seconds
        self._spent_until = 0.0

    def has_room(self) -> bool:
        return self._spent_until + self._seconds <= time.time()

    def spend(self, requests: int = 1) -> None:
        self._spent_until = max(self._spent_until, time.time() - self._credit) + requests * self._seconds


class _Viewed(NamedTuple):
    page: str
    source: str


class _Turn(NamedTuple):
    at: float  # only a fetch from this time on counts as a look
    pause: float


class Discovery:
    """Chooses the pages and sitemaps to fetch again when an unknown page is viewed."""

    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._wanted = FIFOCache[_Viewed, float](_MAX_WANTED)
        self._turns = LRUCache[_Viewed, _Turn](_MAX_REMEMBERED)
        self._tried = LRUCache[str, float](_MAX_REMEMBERED)  # a fetch that fails leaves no note
        self._pages = TokenBucket(burst=10, per_minute=6)
        self._sitemaps = TokenBucket(burst=30, per_minute=3)
        self._sitemaps_read = 0.0

    def observe(self, views: Iterable[View]) -> None:
        now = time.time()
        for viewed in {_Viewed(view.url, view.source or ""): None for view in views if view.status == 200}:
            if viewed not in self._wanted and self._is_missing(viewed.page):
                # A page such as an account's is viewed all day, and never becomes public.
                last = self._turns.get(viewed, _Turn(0, 0))
                pause = PAUSE_SECONDS if now - last.at > 2 * MAX_PAUSE_SECONDS else 2 * last.pause
                turn = self._turns[viewed] = _Turn(max(now, last.at + last.pause), min(pause, MAX_PAUSE_SECONDS))
                self._wanted[viewed] = turn.at

    def next_page(self) -> str | None:
        """Return a page to fetch now: a viewed page that is linked, the page that led to one, or the home page."""
        state, now = self._state, time.time()
        for viewed, since in list(self._wanted.items()):
            if since > now:
                continue
            places = self._places(viewed, since)
            for page in places:
                if now - self._checked(page) < PAUSE_SECONDS:
                    continue
                # The first fetch of a page that is in the queue anyway costs the site nothing more.
                if page != state.home and (page in state.notes or page not in state.reach.pages):
                    if not self._pages.has_room():
                        continue
                    self._pages.spend()
                self._tried[page] = now
                return page
            if not places and not self._needs_sitemaps(viewed.page, since):
                del self._wanted[viewed]
        return None

    def wants_sitemaps(self) -> bool:
        now = time.time()
        if now - self._sitemaps_read < PAUSE_SECONDS or not self._sitemaps.has_room():
            return False
        return any(since <= now and self._needs_sitemaps(one.page, since) for one, since in self._wanted.items())

    def note_sitemaps(self, began: float, requests: int) -> None:
        self._sitemaps_read = began
        self._sitemaps.spend(requests)

    def _places(self, viewed: _Viewed, since: float) -> list[str]:
        """Return the pages that are still to be fetched because of a view."""
        state = self._state
        if state.is_linked(viewed.page):
            places = [viewed.page] if self._is_missing(viewed.page) else []
        else:
            places = [page for page in (viewed.source, state.home) if state.is_public(page)]
        return [page for page in places if self._checked(page) < since]

    def _needs_sitemaps(self, page: str, since: float) -> bool:
        return self._sitemaps_read < since and not self._state.is_linked(page)

    def _checked(self, page: str) -> float:
        note = self._state.notes.get(page)
        return max(note.checked if note else 0, self._tried.get(page, 0))

    def _is_missing(self, page: str) -> bool:
        """Whether a page is not public, and could become so. The proxy asks by itself for those in `public_paths`."""
        state = self._state
        if MASK in page:  # it may stand for a new page whose id is not yet known to be public
            return True
        if state.is_public(page) or page in state.public_paths or state.why_blocked(page) or state.reach.acts(page):
            return False
        note = state.notes.get(page)
        return note is None or note.refusal != Refusal.REDIRECT or bool(note.overruled)


class NewPages:
    """Dates new pages: those that a known page or sitemap begins to link to while no crawl is under way."""

    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._expected: set[str] = set()

    def expect(self, pages: Iterable[str], failing: Collection[str]) -> None:
        """Note pages that a revisited page or sitemap now leads to. They count as new unless a crawl is under way."""
        notes = self._state.notes
        unknown = {page for page in pages if page not in notes}
        if unknown and all(
            page in notes or page in unknown or page in self._expected or page in failing
            for page in self._state.reach.pages
        ):
            self._expected |= unknown

    def observe(self, url: str, note: Note) -> bool:
        """Set `note.appeared` if the page is new, and return whether it is."""
        notes = self._state.notes
        old = notes.get(url)
        new = url in self._expected if old is None else old.refusal in _UNPUBLISHED and not old.text
        self._expected.discard(url)
        # A page with exactly the text of another has only moved.
        if not new or note.refusal or (note.text and any(other.text == note.text for other in notes.values())):
            return False
        note.appeared = note.checked
        return True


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
