"""Finding new pages soon. A view of a page that is not public prompts another look at where a link to it may be.

The page itself is fetched only if something links to it. Anyone can report a view, so every look is rationed.
"""

import time
from collections.abc import Iterable
from typing import NamedTuple

from cachetools import FIFOCache, LRUCache

from recommender.catalog.page import Refusal
from recommender.crawler.ledger import Ledger
from recommender.urls import MASK
from recommender.view import View

PAUSE_SECONDS = 20  # between looks at one page, or at the sitemaps
MAX_PAUSE_SECONDS = 3600  # the pause for one viewed page doubles each time, up to this
_MAX_WANTED = 200
_MAX_REMEMBERED = 10_000


class Ration:
    """A token bucket of requests, which may be overdrawn once."""

    def __init__(self, burst: int, per_minute: int) -> None:
        self._seconds = 60 / per_minute
        self._credit = burst * self._seconds
        self._spent_until = 0.0

    def has_room(self) -> bool:
        return self._spent_until + self._seconds <= time.time()

    def spend(self, requests: int = 1) -> None:
        self._spent_until = max(self._spent_until, time.time() - self._credit) + requests * self._seconds


class _Sighting(NamedTuple):
    page: str
    source: str


class _Turn(NamedTuple):
    at: float  # only a fetch from this time on counts as a look
    pause: float


class Lookout:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._wanted = FIFOCache[_Sighting, float](_MAX_WANTED)
        self._turns = LRUCache[_Sighting, _Turn](_MAX_REMEMBERED)
        self._tried = LRUCache[str, float](_MAX_REMEMBERED)  # a fetch that fails leaves no note
        self._pages = Ration(burst=10, per_minute=6)
        self._sitemaps = Ration(burst=30, per_minute=3)
        self._sitemaps_read = 0.0

    def observe(self, views: Iterable[View]) -> None:
        now = time.time()
        for sighting in {_Sighting(view.url, view.source or ""): None for view in views if view.status == 200}:
            if sighting not in self._wanted and self._is_missing(sighting.page):
                # A page such as an account's is viewed all day, and never becomes public.
                last = self._turns.get(sighting, _Turn(0, 0))
                pause = PAUSE_SECONDS if now - last.at > 2 * MAX_PAUSE_SECONDS else 2 * last.pause
                turn = self._turns[sighting] = _Turn(max(now, last.at + last.pause), min(pause, MAX_PAUSE_SECONDS))
                self._wanted[sighting] = turn.at

    def next_page(self) -> str | None:
        """Return a page to fetch now: a viewed page that is linked, the page that led to one, or the home page."""
        ledger, now = self._ledger, time.time()
        for sighting, since in list(self._wanted.items()):
            if since > now:
                continue
            places = self._places(sighting, since)
            for page in places:
                if now - self._checked(page) < PAUSE_SECONDS:
                    continue
                # The first fetch of a page that is in the queue anyway costs the site nothing more.
                if page != ledger.home and (page in ledger.notes or page not in ledger.reach.pages):
                    if not self._pages.has_room():
                        continue
                    self._pages.spend()
                self._tried[page] = now
                return page
            if not places and not self._needs_sitemaps(sighting.page, since):
                del self._wanted[sighting]
        return None

    def wants_sitemaps(self) -> bool:
        now = time.time()
        if now - self._sitemaps_read < PAUSE_SECONDS or not self._sitemaps.has_room():
            return False
        return any(since <= now and self._needs_sitemaps(one.page, since) for one, since in self._wanted.items())

    def note_sitemaps(self, began: float, requests: int) -> None:
        self._sitemaps_read = began
        self._sitemaps.spend(requests)

    def _places(self, sighting: _Sighting, since: float) -> list[str]:
        """Return the pages that are still to be looked at for a sighting."""
        ledger = self._ledger
        if ledger.is_linked(sighting.page):
            places = [sighting.page] if self._is_missing(sighting.page) else []
        else:
            places = [page for page in (sighting.source, ledger.home) if ledger.is_public(page)]
        return [page for page in places if self._checked(page) < since]

    def _needs_sitemaps(self, page: str, since: float) -> bool:
        return self._sitemaps_read < since and not self._ledger.is_linked(page)

    def _checked(self, page: str) -> float:
        note = self._ledger.notes.get(page)
        return max(note.checked if note else 0, self._tried.get(page, 0))

    def _is_missing(self, page: str) -> bool:
        """Whether a page is not public, and could become so. The proxy asks by itself for those in `public_paths`."""
        ledger = self._ledger
        if MASK in page:  # it may stand for a new page whose id is not yet known to be public
            return True
        if ledger.is_public(page) or page in ledger.public_paths or ledger.why_barred(page) or ledger.reach.acts(page):
            return False
        note = ledger.notes.get(page)
        return note is None or note.refusal != Refusal.REDIRECT or bool(note.overruled)
