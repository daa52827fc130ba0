"""The crawl of one's own site: every page within reach, and when to fetch each again."""

import time
from collections import deque
from collections.abc import Iterable

from recommender.catalog.page import Note, Refusal
from recommender.catalog.targets import Target
from recommender.crawler.checker import Verdict
from recommender.crawler.crawl import Crawl
from recommender.crawler.discovery import Discovery
from recommender.crawler.fetcher import Fetcher
from recommender.crawler.frontier import Frontier
from recommender.crawler.lost_links import LostLinks
from recommender.crawler.new_pages import NewPages
from recommender.crawler.responses import NoAnswerError
from recommender.crawler.revisits import UNCHANGED_SLOWDOWN, Rechecks, Revisits
from recommender.crawler.sitemaps import Sitemaps
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore
from recommender.store.views.log import latest

ROBOTS_SECONDS = 3600
STATUS_SECONDS = 60
LISTEN_SECONDS = 2  # between looks at the store, for new views and for an order to crawl
PAGES_BEFORE_SITEMAPS = 20  # the first suggestions should not wait for a hundred sitemaps


class Scheduler(Crawl):
    def __init__(self, site: Site, store: SiteStore, settings: Settings, fetcher: Fetcher, once: bool = False) -> None:
        """With `once`, every page is fetched however fresh it is, and none twice."""
        super().__init__(site, store, settings, fetcher)
        self._once, self._new_pages = once, NewPages(self.state)
        self._feeds = catalog.feeds(store)
        self._sitemaps = Sitemaps(fetcher, self.state.most_addresses, self.state.notes)
        self._sitemaps_complete = True
        self._sitemaps_pause = 0.0
        self._began = time.time()
        self._period = float("inf") if once else settings.recrawl_hours * 3600
        self._discovery, self._lost_links = Discovery(self.state, self._limit), LostLinks(self.state)
        self._revisits = Revisits(self.state, self._period, self._gate.is_at)
        self._rechecks = Rechecks(self.state, self._period)
        self._positions: dict[int, bytes] = {}  # in the view log
        self._frontier = Frontier(self.state, self._limit, self._revisits.due, self._gate.is_at)
        self._checks = deque[str]()
        self._fetched = 0
        self._sitemaps_at = 0.0
        self._listen_at = float("inf") if once else 0

    def _backlog(self) -> tuple[int, int]:
        return len(self._frontier), len(self._revisits.retries)

    def _step(self) -> bool:
        now = time.time()
        self._frontier.wake()
        is_idle = not self._frontier
        if now >= self._robots_at:
            self._read_robots(min(self._period, ROBOTS_SECONDS), 60 if self._has_robots else min(self.outages + 1, 10))
        elif not self._has_robots:
            return False
        elif now >= self._traffic_at:
            self._count_traffic()
        elif self.state.is_stale and now >= self._recompute_at:
            self._recompute()
        elif now >= self._sitemaps_at and (is_idle or self._has_a_start()):
            self._read_sitemaps()
        elif self._confirmations:
            if (confirming := self._confirmations.popleft()) in self.state.reach.pages and self._may_check(confirming):
                self._visit(confirming)
        elif page := self._next_check():
            self._visit(page)
        elif self._is_visitors_turn() and self._discovery.wants_sitemaps():
            self._read_sitemaps(prompted=True)
        elif page := self._frontier.pop():
            self._visit(page)
        elif self._once and self._lost_links:
            self._lost_links.give_up()
        elif self.state.is_stale and (self._once or self._is_small()):
            self._recompute()
        elif not self._is_counted and now >= self._counted + STATUS_SECONDS:
            self._count()
        else:
            self.state.writer.check()
            self._gate.conclude()
            return False
        return True

    def _on_expiry(self) -> None:
        super()._on_expiry()
        self._sitemaps, self._sitemaps_at = Sitemaps(self._fetcher, self.state.most_addresses, self.state.notes), 0

    def _has_a_start(self) -> bool:
        """Whether the sitemaps have waited long enough. A small limit must not be spent before they are read."""
        return self._fetched >= min(PAGES_BEFORE_SITEMAPS, 1 + self._settings.crawl_max_pages // 50)

    def _listen(self) -> None:
        if time.time() < self._listen_at:
            return
        self._listen_at = time.time() + LISTEN_SECONDS
        if views := [view for view in latest(self._store, self._positions) if view.stored > self._began * 1e6]:
            self.state.traffic.observe(views)
            self._discovery.observe(views)
            self._is_counted = False
        if self._traffic_at and self.state.traffic.has_new_import():
            self._traffic_at = self._recompute_at = 0
        self._rechecks.observe(page for page in catalog.take_offered(self._store) if page not in self._revisits.retries)
        if stale_before := self._take_order():
            self._revisits.order(stale_before)
            self._sitemaps_at = 0

    def _read_sitemaps(self, *, prompted: bool = False) -> None:
        state, began, clock, before = self.state, time.time(), time.thread_time(), self._fetcher.requests
        stale_before = max(self._revisits.stale_before, began - UNCHANGED_SLOWDOWN * self._period)
        update = self._sitemaps.read(self._checker.robots.sitemaps(self._site.home, self._feeds), stale_before)
        gained = [page for page in update.pages if page not in state.listed and page not in state.reach.pages]
        if not (state.listed and self._sitemaps_complete):
            gained = []
        self._expect(gained)
        self._sitemaps_complete = whole = self._sitemaps.is_whole
        state.lastmods |= update.lastmods
        self._frontier.add([*state.add_listed(update.pages), *update.pages])
        if dropped := self._sitemaps.dropped(state.listed):
            try:
                self.login.check()  # a sitemap that is refused lists nothing
            except NoAnswerError:
                dropped = set()
        state.remove_listed(dropped)
        self._lost_links.seek(dropped)
        self._discovery.note_sitemaps(began, self._fetcher.requests - before, prompted * (time.thread_time() - clock))
        self._discovery.note_gain(len(gained))
        # One that keeps failing must not have all the others fetched every minute.
        self._sitemaps_pause = 0 if whole or self._once else min(2 * self._sitemaps_pause or 60, self._period)
        self._sitemaps_at, self._is_counted = time.time() + (self._sitemaps_pause or self._period), False

    def _expect(self, pages: Iterable[str]) -> None:
        self._new_pages.expect(pages, self._frontier.unfetched, self._revisits.retries)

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
        super()._recompute()
        for page in [page for page in self._revisits.retries if page not in self.state.reach.pages]:
            del self._revisits.retries[page]
        self._frontier.refill()

    def _is_visitors_turn(self) -> bool:
        """What visits prompt takes every other turn, so that neither it nor the crawl can starve the other."""
        return not self._once and bool(self._fetched % 2 or not self._frontier)

    def _next_check(self) -> str | None:
        if not self._is_visitors_turn():
            return None
        self._checks = self._checks or deque(catalog.take_checks(self._store, 100))
        while page := (
            self._discovery.next_page()
            or (self._checks.popleft() if self._checks else self._rechecks.next_page())
            or self._lost_links.next_page()
        ):
            if self._may_check(page):
                return page
        return None

    def _may_check(self, page: str) -> bool:
        """Whether a visit may prompt a fetch of this page: only if it is linked, listed or in `public_paths`."""
        reach = self.state.reach
        if not self._limit.has_place(page):
            return False
        if page in reach.pages:
            return not reach.acts(page)
        if page in reach.given_up:
            return reach.would_start(page)
        target = self._resolver.resolve(self._resolver.origin + page)
        return bool(target and target.page == page) and page in self.state.public_paths and reach.would_start(page)

    def _visit(self, page: str) -> None:
        self._fetched += 1
        self._frontier.discard(page)
        if self._fetch(page):
            self._revisits.retries.pop(page, None)
        elif self._revisits.retry_later(page):
            self._record(page, Verdict(Note(checked=time.time(), refusal=Refusal.FAILING)))
        if page in self.state.notes or page in self._revisits.retries:
            self._frontier.add([page])

    def _record(self, page: str, found: Verdict) -> None:
        state, old, note = self.state, self.state.notes.get(page), found.note
        is_home, is_revisit = page == state.home and not note.refusal, old and not (old.refusal or note.refusal)
        note.listing |= is_home
        is_product = page in state.products or catalog.is_product(found.page(page))
        confirmations = self._changes.observe(page, note, found.reading.sentences, is_product=is_product)
        if old and is_revisit and (gained := self._new_pages.gained(old, note)):
            self._discovery.note_gain(gained, page)
            note.changed = note.checked if note.listing and note.text != old.text else note.changed
        is_new = self._new_pages.observe(page, note)
        reached = state.record(found.page(page), note)
        # Past the limit, much that a new page links to is old and merely unknown.
        if is_revisit or (is_new and not self._limit.is_full()):
            self._expect(reached)
        self._lost_links.observe(page, old)
        if is_new and page in state.listed:
            self._lost_links.seek([page])
        if old is None:
            self._limit.admit(page)
        self._frontier.add(reached)
        if is_home:
            self._follow_feeds(found.reading.feeds)
        if not self._once:  # a single pass leaves a suspicion for the next crawl to decide
            self._confirmations += confirmations
