"""The fetches that a view of an unknown page prompts. No I/O.

Those are of the pages that may link to it, and the page itself is fetched only if one does. Anyone can report a view,
so the looks are rationed. Only the site can make a look find new pages, and that earns a few quick looks.
"""

import time
from collections.abc import Iterable
from typing import NamedTuple

from cachetools import FIFOCache, LRUCache

from recommender.catalog.page import Refusal
from recommender.crawler.limit import Limit
from recommender.crawler.state import CrawlState
from recommender.crawler.token_bucket import TokenBucket
from recommender.urls import MASK
from recommender.view import View

PAUSE_SECONDS = 20  # between looks at one page, or at the sitemaps
QUICK_PAUSE_SECONDS = 5
MAX_PAUSE_SECONDS = 3600  # the pause for one viewed page doubles each time, up to this
MAX_QUICK_LOOKS = 6  # that one place can save up
_SITEMAPS = ""  # as a place to look
_SITEMAP_REST = 100  # prompted readings of the sitemaps get one part in so many of a processor
_MAX_WANTED = 200
_MAX_REMEMBERED = 10_000


class _Viewed(NamedTuple):
    page: str
    source: str


class _Turn(NamedTuple):
    at: float  # only a fetch from this time on counts as a look
    pause: float


class Discovery:
    """Chooses the pages and sitemaps to fetch again when an unknown page is viewed."""

    def __init__(self, state: CrawlState, limit: Limit) -> None:
        self._state, self._limit = state, limit
        self._wanted = FIFOCache[_Viewed, float](_MAX_WANTED)
        self._turns = LRUCache[_Viewed, _Turn](_MAX_REMEMBERED)
        self._tried = LRUCache[str, float](_MAX_REMEMBERED)  # a fetch that fails leaves no note
        self._pages = TokenBucket(burst=10, per_minute=6)
        self._sitemaps = TokenBucket(burst=30, per_minute=3)
        self._quick_looks = LRUCache[str, int](_MAX_WANTED)
        self._sitemaps_read = self._sitemaps_rested = 0.0

    def observe(self, views: Iterable[View]) -> None:
        now = time.time()
        for viewed in {_Viewed(view.url, view.source or ""): None for view in views if view.status == 200}:
            if viewed not in self._wanted and self._is_missing(viewed.page):
                # A page such as an account's is viewed all day, and never becomes public.
                last = self._turns.get(viewed, _Turn(0, 0))
                pause = PAUSE_SECONDS if now - last.at > 2 * MAX_PAUSE_SECONDS else 2 * last.pause
                turn = self._turns[viewed] = _Turn(max(now, last.at + last.pause), min(pause, MAX_PAUSE_SECONDS))
                self._wanted[viewed] = turn.at

    def note_gain(self, pages: int, place: str = _SITEMAPS) -> None:
        """Record how many new pages a fetch of a page, or of the sitemaps, led to. The first alone earns nothing."""
        if pages:
            self._quick_looks[place] = min(self._quick_looks.get(place, -2) + 2 * pages, MAX_QUICK_LOOKS)

    def next_page(self) -> str | None:
        """Return a page to fetch now: a viewed page that is linked, the page that led to one, or the home page."""
        now = time.time()
        for viewed, since in list(self._wanted.items()):
            if since > now:
                continue
            places = self._places(viewed, since)
            # A place that keeps gaining pages is worth its short wait, and spares the others.
            for page in [page for page in places if self._is_quick(page)] or places:
                if self._take_turn(page, now):
                    return page
            if not places and not self._needs_sitemaps(viewed.page, since):
                del self._wanted[viewed]
        return None

    def wants_sitemaps(self) -> bool:
        """Whether a viewed page is still to be sought in the sitemaps. The home page costs less, and goes first."""
        now, home, is_quick = time.time(), self._state.home, self._is_quick(_SITEMAPS)
        if now < max(self._sitemaps_read + self._pause(_SITEMAPS), self._sitemaps_rested):
            return False
        if not (is_quick or self._sitemaps.has_room()):
            return False
        waits = self._state.is_public(home) and (self._is_quick(home) or not is_quick)
        latest = self._checked(home) if waits else now
        return any(since <= latest and self._needs_sitemaps(one.page, since) for one, since in self._wanted.items())

    def note_sitemaps(self, began: float, requests: int, cost: float) -> None:
        """Record a reading. `cost` is its processor time, if a view prompted it."""
        self._sitemaps_read, self._sitemaps_rested = began, began + _SITEMAP_REST * cost
        if self._is_quick(_SITEMAPS):
            self._quick_looks[_SITEMAPS] -= 1
        else:
            self._sitemaps.spend(requests)

    def _is_quick(self, place: str) -> bool:
        return bool(self._quick_looks.get(place))

    def _pause(self, place: str) -> float:
        return QUICK_PAUSE_SECONDS if self._is_quick(place) else PAUSE_SECONDS

    def _take_turn(self, page: str, now: float) -> bool:
        state = self._state
        if now - self._checked(page) < self._pause(page):
            return False
        # The first fetch of a page that is in the queue anyway costs the site nothing more.
        is_queued = page in state.reach.pages and page not in state.notes and page not in state.left_out
        if self._is_quick(page):
            self._quick_looks[page] -= 1
        elif page != state.home and not is_queued:
            if not self._pages.has_room():
                return False
            self._pages.spend()
        self._tried[page] = now
        return True

    def _places(self, viewed: _Viewed, since: float) -> list[str]:
        """Return the pages that are still to be fetched because of a view."""
        state = self._state
        if state.is_linked(viewed.page):
            places = [viewed.page] if self._is_missing(viewed.page) else []
        else:
            places = [page for page in (viewed.source, state.home) if state.is_public(page)]
            places.sort(key=lambda page: not (page == state.home and self._is_quick(page)))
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
        if state.is_linked(page) and not self._limit.has_place(page):
            return False
        note = state.notes.get(page)
        return note is None or note.refusal != Refusal.REDIRECT or bool(note.overruled)
