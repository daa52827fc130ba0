"""One crawl in progress: what to fetch next, and when."""

import logging
import time
from collections import deque
from typing import NamedTuple

from recommender.catalog import reader
from recommender.catalog.page import Note, Refusal
from recommender.catalog.targets import Target
from recommender.crawler.changes import Changes
from recommender.crawler.checker import PageChecker, Verdict
from recommender.crawler.discovery import Discovery, NewPages, Rechecks
from recommender.crawler.fetcher import Fetcher, StoppedError
from recommender.crawler.frontier import Frontier
from recommender.crawler.gate import Gate
from recommender.crawler.responses import NoAnswerError
from recommender.crawler.state import CrawlState
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore
from recommender.store.views.log import latest
from recommender.view import DAY_SECONDS

ROBOTS_SECONDS = 3600
GATE_SECONDS = 300
LISTEN_SECONDS = 2  # between looks at the store, for new views and for an order to crawl
GIVE_UP_SECONDS = DAY_SECONDS  # a page that fails for this long stops being public
# Pages that change or matter are revisited more often than `recrawl_hours`: by these factors, but not within a minute.
CHANGING_SPEEDUP = 24
BUSY_SPEEDUP = 8
MIN_PAUSE_SECONDS = 60
PAGES_BEFORE_SITEMAPS = 20  # the first suggestions should not wait for a hundred sitemaps

log = logging.getLogger(__name__)


class _Retry(NamedTuple):
    since: float
    pause: float
    at: float


class Scheduler:
    """Call `step` until it returns False, and later again. After an error of Redis, make a new one."""

    def __init__(self, site: Site, store: SiteStore, settings: Settings, fetcher: Fetcher, once: bool = False) -> None:
        """With `once`, every page is fetched however fresh it is, and none twice."""
        self.outages = 0  # failures in a row that look like the whole site's
        self.problem = ""
        self._site, self._store, self._settings, self._once = site, store, settings, once
        self._fetcher, self._resolver = fetcher, fetcher.resolver
        self._checker = PageChecker(fetcher)
        self.state = CrawlState(site, store, settings, self._checker.why_blocked)
        self._gate = Gate(catalog.gate(store), self._checker, self.state, has_login=bool(settings.crawl_headers))
        self._changes, self._new_pages = Changes(self.state.notes), NewPages(self.state)
        self._busy: set[str] = set()
        self._confirmations = deque[str]()  # fetches that decide whether a change is real
        self._feeds = catalog.feeds(store)
        self._sitemaps_complete = True
        self._sitemaps_pause = 0.0
        self._began = time.time()
        self._period = float("inf") if once else settings.recrawl_hours * 3600
        self._order = 0.0
        self._stale_before = self._began if once else 0  # a page that was fetched before this is due
        self._discovery = Discovery(self.state)
        self._rechecks = Rechecks(self.state, self._period)
        self._positions: dict[int, bytes] = {}  # in the view log
        self._frontier = Frontier(self.state, self._gate.is_at)
        self._checks = deque[str]()
        self._retries: dict[str, _Retry] = {}
        self._has_robots = False
        self._fetched = 0
        self._robots_at = self._sitemaps_at = self._recompute_at = self._wake_at = 0.0
        self._listen_at = float("inf") if once else 0

    def report(self) -> catalog.Status:
        """Save the crawl's status, and return it."""
        public, refusals = self.state.counts()
        status = catalog.Status(
            public=public,
            waiting=len(self._frontier),
            failing=len(self._retries),
            refusals=refusals,
            problem=self.problem,
            updated=time.time(),
        )
        self.state.writer.set_status(status)
        return status

    def step(self) -> bool:
        """Do the next piece of work, such as one fetch. Return False if nothing is due."""
        now = time.time()
        if now >= self._listen_at:
            self._listen()
        if now >= self._robots_at:
            self._read_robots()
        elif not self._has_robots:
            return False
        elif self.state.is_stale and (now >= self._recompute_at or not self._frontier):
            self._recompute()
        elif now >= self._sitemaps_at and (self._fetched >= PAGES_BEFORE_SITEMAPS or not self._frontier):
            self._read_sitemaps()
        elif self._confirmations:
            if (confirming := self._confirmations.popleft()) in self.state.reach.pages and self._may_check(confirming):
                self._visit(confirming)
        elif now >= self._wake_at and (now >= self._recompute_at or not self._frontier):
            self._fill_queue()
        elif page := self._next_check():
            self._visit(page)
        elif self._is_visitors_turn() and self._discovery.wants_sitemaps():
            self._read_sitemaps()
        elif page := self._next_due():
            self._visit(page)
        elif self.state.is_stale:
            self._recompute()
        else:
            self.state.writer.check()
            self._gate.conclude()
            return False
        return True

    def _listen(self) -> None:
        self._listen_at = time.time() + LISTEN_SECONDS
        views = latest(self._store, self._positions)
        self._discovery.observe(view for view in views if view.stored > self._began * 1e6)
        self._rechecks.observe(page for page in catalog.take_offered(self._store) if page not in self._retries)
        if (order := catalog.crawl_order(self._store)) != self._order:
            # The dashboard's clock may be ahead of this one, or behind it.
            self._stale_before = time.time() if self._has_robots else min(order, time.time())
            self._order, self._robots_at, self._sitemaps_at = order, 0, 0
            self._retries = {page: retry._replace(at=0) for page, retry in self._retries.items()}

    def _read_robots(self) -> None:
        try:
            self._checker.robots.fetch()
        except NoAnswerError as error:
            # RFC 9309: go on by the last copy if there is one, and else fetch nothing.
            self.problem = f"{self._resolver.origin}/robots.txt cannot be read ({error})"
            self.outages += 1
            self._robots_at = time.time() + (60 if self._has_robots else min(self.outages, 10))
            return
        self._has_robots, self.problem, self.outages = True, "", 0
        self._robots_at = time.time() + min(self._period, ROBOTS_SECONDS)
        self._busy = {*self.state.seeds, *catalog.busy(self._store)}
        self.state.why_blocked.cache_clear()
        self._recompute()

    def _read_sitemaps(self) -> None:
        began, before = time.time(), self._fetcher.requests
        pages, whole = self._checker.robots.read_sitemaps(self._site.home, self._settings.crawl_max_pages, self._feeds)
        self._discovery.note_sitemaps(began, self._fetcher.requests - before)
        if self.state.listed and self._sitemaps_complete:
            self._new_pages.expect(pages.keys() - self.state.listed.keys(), self._retries)
        self._sitemaps_complete = whole
        self.state.set_listed(pages if whole else self.state.listed | pages)
        # One that keeps failing must not have all the others fetched every minute.
        self._sitemaps_pause = 0 if whole or self._once else min(2 * self._sitemaps_pause or 60, self._period)
        self._sitemaps_at = time.time() + (self._sitemaps_pause or self._period)

    def _follow_feeds(self, announced: list[Target]) -> None:
        feeds = [feed.address for feed in announced if feed.page]
        if feeds != self._feeds:
            self.state.writer.set_feeds(feeds)
            # An address that differs on every request must not have the sitemaps read each time.
            if len(feeds) > len(self._feeds):
                self._sitemaps_at = 0
            # What another feed lists is new only to the crawler.
            self._feeds, self._sitemaps_complete = feeds, False

    def _recompute(self) -> None:
        began = time.time()
        self.state.recompute()
        self._gate.review()
        self._fill_queue()
        # It reads every link, so on a large site it gets a twentieth of the time at most.
        self._recompute_at = time.time() + 20 * (time.time() - began)

    def _fill_queue(self) -> None:
        now = time.time()
        self._retries = {page: retry for page, retry in self._retries.items() if page in self.state.reach.pages}
        due = {page: self._due(page) for page in self.state.reach.pages}
        self._frontier.clear()
        self._frontier.add(page for page, at in due.items() if at <= now)
        self._wake_at = min((at for at in due.values() if at > now), default=float("inf"))

    def _due(self, page: str) -> float:
        if retry := self._retries.get(page):
            return retry.at
        note = self.state.notes.get(page)
        if note is None or not note.checked or note.checked < self._stale_before:
            return 0
        if note.checked > time.time() + self._period:
            return 0  # by a clock that was wrong
        if not note.refusal and note.reader != reader.VERSION:
            return 0  # an upgrade reads more in it
        if self._once:
            return float("inf")
        if note.refusal and page in self.state.seeds:
            # The whole crawl depends on the home page: look again soon, and at once after a restart.
            return 0 if note.checked < self._began else note.checked + min(self._period, 60)
        soon = self._gate.is_at(page) or note.refusal == Refusal.FAILING
        pause = self._pause(page, note)
        return note.checked + (min(pause, GATE_SECONDS) if soon else pause)

    def _pause(self, page: str, note: Note) -> float:
        if note.suspicion:
            return 0
        pause = self._period / BUSY_SPEEDUP if page in self._busy else self._period
        if note.changed and not note.refusal:
            # The longer ago a page changed, the less often it is fetched.
            pause = min(pause, max(self._period / CHANGING_SPEEDUP, (note.checked - note.changed) / 2))
        return min(self._period, max(pause, MIN_PAUSE_SECONDS))

    def _is_visitors_turn(self) -> bool:
        """What visits prompt takes every other turn, so that neither it nor the crawl can starve the other."""
        return not self._once and bool(self._fetched % 2 or not self._frontier)

    def _next_check(self) -> str | None:
        if not self._is_visitors_turn():
            return None
        self._checks = self._checks or deque(catalog.take_checks(self._store, 100))
        while page := self._discovery.next_page() or (
            self._checks.popleft() if self._checks else self._rechecks.next_page()
        ):
            if self._may_check(page):
                return page
        return None

    def _next_due(self) -> str | None:
        while page := self._frontier.pop():
            if self._due(page) <= time.time() and not self.state.reach.acts(page):
                return page
        return None

    def _may_check(self, page: str) -> bool:
        """Whether a visit may prompt a fetch of this page: only if it is linked, listed or in `public_paths`."""
        reach = self.state.reach
        if page in reach.pages:
            return not reach.acts(page)
        if page in reach.given_up:
            return reach.would_start(page)
        target = self._resolver.resolve(self._resolver.origin + page)
        return bool(target and target.page == page) and page in self.state.public_paths and reach.would_start(page)

    def _visit(self, page: str) -> None:
        self._fetched += 1
        try:
            found = self._check_page(page)
        except NoAnswerError as error:
            self._retry_later(page, error)
            return
        self.outages, self.problem = 0, ""
        self._retries.pop(page, None)
        if found.status == 304 and not found.note.refusal:
            self._changes.confirm(page)
            self.state.confirm(page)
        else:
            self._record(page, found)
        if page in self.state.reach.pages:
            self._wake_at = min(self._wake_at, self._due(page))

    def _record(self, page: str, found: Verdict) -> None:
        old = self.state.notes.get(page)
        is_product = page in self.state.products or catalog.is_product(found.page(page))
        confirmations = self._changes.observe(page, found.note, found.reading.sentences, is_product=is_product)
        is_new = self._new_pages.observe(page, found.note)
        reached = self.state.record(found.page(page), found.note)
        if is_new or (old and not old.refusal and not found.note.refusal):
            self._new_pages.expect(reached, self._retries)
        self._frontier.add(reached)
        if page == self.state.home and not found.note.refusal:
            self._follow_feeds(found.reading.feeds)
        if not self._once:  # a single pass leaves a suspicion for the next crawl to decide
            self._confirmations += confirmations

    def _check_page(self, page: str) -> Verdict:
        must_probe = self._gate.must_probe(page)
        known = None if must_probe else self.state.notes.get(page)
        try:
            found = self._checker.check(page, self.state.reach.spellings.get(page, ""), known)
        except (NoAnswerError, StoppedError):
            raise
        except Exception as error:
            # One page that defeats the parser must not end the crawl.
            log.warning("Cannot read %s: %r", page, error)
            found = Verdict(Note(checked=time.time(), refusal="cannot be read"))
        return self._gate.probe(page, found) if must_probe else found

    def _retry_later(self, page: str, error: NoAnswerError) -> None:
        now, last = time.time(), self._retries.get(page)
        pause = min(2 * last.pause if last else 1, 10 if page in self.state.seeds else 900)
        retry = _Retry(last.since if last else now, pause, float("inf") if self._once else now + pause)
        self._retries[page] = retry
        self._wake_at = min(self._wake_at, retry.at)
        self.outages += error.of_site
        if error.of_site or page in self.state.seeds:
            self.problem = f"{self._resolver.origin}{page} cannot be read ({error})"
        if now - retry.since > GIVE_UP_SECONDS:
            self._record(page, Verdict(Note(checked=now, refusal=Refusal.FAILING)))
