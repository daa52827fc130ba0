"""What every crawl does: obey robots.txt, watch its login, fetch and record a page, and report its status."""

import logging
import time
from abc import ABC, abstractmethod
from collections import deque

from msgspec.structs import replace

from recommender.catalog.page import Note
from recommender.crawler.changes import Changes
from recommender.crawler.checker import PageChecker, Verdict
from recommender.crawler.fetcher import Fetcher, StoppedError
from recommender.crawler.gate import Gate
from recommender.crawler.limit import Limit
from recommender.crawler.login import Login, LoginExpiredError
from recommender.crawler.responses import NoAnswerError
from recommender.crawler.state import CrawlState
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore

TRAFFIC_SECONDS = 3600  # between counts of the view log. Each is followed by a recomputation.
# Work that reads every page waits so many seconds for each page there is. A small site does it whenever it is idle.
RECOMPUTE_REST, COUNT_REST = 0.005, 0.0003
MAX_REST_SECONDS = 1800
SMALL_SITE = 1000

log = logging.getLogger(__name__)


class Crawl(ABC):
    """Call `step` until it returns False, and later again. After an error of Redis, make a new one."""

    def __init__(self, site: Site, store: SiteStore, settings: Settings, fetcher: Fetcher) -> None:
        self.outages = 0  # failures in a row that look like the whole site's
        self._site, self._store, self._settings = site, store, settings
        self._fetcher, self._resolver = fetcher, fetcher.resolver
        self._checker = PageChecker(fetcher)
        self.state = CrawlState(site, store, settings, self._checker.why_blocked)
        self._gate = Gate(catalog.gate(store), self._checker, self.state, has_login=bool(settings.crawl_headers))
        self.login = Login(site.name, catalog.login_expired_at(store), self._gate, self._checker, self.state)
        self._changes = Changes(self.state.notes, keeps_edits=site.is_guest)
        self._confirmations = deque[str]()  # fetches that decide whether a change is real
        self._limit = Limit(self.state, settings.crawl_max_pages, self._is_needed)
        self._counts, self._counted, self._is_counted = catalog.Status(), 0.0, True
        self._failure = ""
        self._has_robots = False
        self._order = 0.0
        self._robots_at = self._recompute_at = self._traffic_at = 0.0

    def report(self, *, exact: bool = False) -> catalog.Status:
        """Save the crawl's status, and return it. On a large site its counts may be a minute old, unless `exact`."""
        if exact or self._is_small() or time.time() >= self._counted + self._rest(COUNT_REST):
            self._count()
        waiting, failing = (0, 0) if self.login.has_expired else self._backlog()
        problem = self.login.problem or self._failure
        status = replace(self._counts, waiting=waiting, failing=failing, problem=problem, updated=time.time())
        self.state.writer.set_status(status)
        return status

    def step(self) -> bool:
        """Do the next piece of work, such as one fetch. Return False if nothing is due."""
        self._listen()
        try:
            if self._has_robots and time.time() >= self.login.check_at:
                self._check_login()
            elif self._has_robots and self.login.has_expired:
                self.state.writer.check()
                return False
            else:
                return self._step()
        except LoginExpiredError:
            self._on_expiry()
        return True

    @abstractmethod
    def _step(self) -> bool:
        """The same as `step`, while the login works."""

    @abstractmethod
    def _listen(self) -> None:
        """Look in the store for views and orders, if it is time to."""

    @abstractmethod
    def _backlog(self) -> tuple[int, int]:
        """Count the pages that are in line, and those that are failing."""

    @abstractmethod
    def _record(self, page: str, found: Verdict) -> None: ...

    def _on_expiry(self) -> None:
        """Have all that was read as a stranger read again, once the login works."""
        self._robots_at, self._recompute_at, self.state.is_stale = 0, 0, True

    def _check_login(self) -> None:
        try:
            self.login.check()
        except NoAnswerError:
            self.login.check_at = float("inf")  # the crawl reports on the site, and checks when a page is refused

    def _take_order(self) -> float:
        """Return the time before which all fetches are stale, if a crawl has been ordered since the last call."""
        if (order := catalog.crawl_order(self._store)) == self._order:
            return 0
        self._order, self._robots_at, self._recompute_at, self.state.is_stale = order, 0, 0, True
        if self.login.has_expired:
            self.login.check_at = 0
        # The dashboard's clock may be ahead of this one, or behind it.
        return time.time() if self._has_robots else min(order, time.time())

    def _is_needed(self, page: str) -> bool:
        return page in self.state.seeds or self._gate.is_at(page)

    def _is_small(self) -> bool:
        return len(self.state.reach.pages) <= SMALL_SITE

    def _rest(self, per_page: float) -> float:
        return min(per_page * len(self.state.reach.pages), MAX_REST_SECONDS)

    def _count(self) -> None:
        self._counts, self._counted, self._is_counted = self.state.counts(), time.time(), True

    def _count_traffic(self) -> None:
        self.state.traffic.recount()
        self.state.is_stale, self._traffic_at = True, time.time() + TRAFFIC_SECONDS

    def _read_robots(self, keep_seconds: float, retry_seconds: float) -> None:
        try:
            has_changed = self._checker.robots.fetch()
        except NoAnswerError as error:
            # RFC 9309: go on by the last copy if there is one, and else fetch nothing.
            self._failure = f"{self._resolver.origin}/robots.txt cannot be read ({error})"
            self.outages += 1
            self._robots_at = time.time() + retry_seconds
            return
        if has_changed:
            self.state.why_blocked.cache_clear()
            self.state.is_stale, self._recompute_at = True, 0
            if self._has_robots and self._gate.address:
                self.login.check_at = 0  # the site may have refused the file, which would allow everything
        self._has_robots, self._failure, self.outages = True, "", 0
        self._robots_at = time.time() + keep_seconds

    def _recompute(self) -> None:
        self.state.recompute()
        self._gate.review()
        self._limit.review()
        self._recompute_at, self._is_counted = time.time() + self._rest(RECOMPUTE_REST), False

    def _fetch(self, page: str) -> bool:
        """Fetch and record a page. Return whether it gave an answer."""
        self._is_counted = False
        try:
            found = self._check_page(page)
        except NoAnswerError as error:
            self.outages += error.of_site
            if error.of_site or page in self.state.seeds:
                self._failure = f"{self._resolver.origin}{page} cannot be read ({error})"
            return False
        self.outages, self._failure = 0, ""
        if found.status == 304 and not found.note.refusal:
            self._changes.confirm(page)
            self.state.confirm(page)
        else:
            self._record(page, found)
        return True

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
        self.login.vet(page, found)
        return self._gate.probe(page, found) if must_probe else found
