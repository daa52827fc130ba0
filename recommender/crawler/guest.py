"""The crawl of someone else's site, in forward mode: the pages that people open, and a few around each.

It reads no sitemap, since it never wants every page. Anyone can report a view, so all that views cause is rationed.
"""

import heapq
import time
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from cachetools import FIFOCache, LRUCache

from recommender.catalog.page import Link, Note
from recommender.catalog.targets import Resolver
from recommender.crawler.checker import Verdict
from recommender.crawler.crawl import Crawl
from recommender.crawler.fetcher import Fetcher
from recommender.crawler.neighbours import Neighbourhood
from recommender.crawler.revisits import GuestRevisits
from recommender.crawler.token_bucket import TokenBucket
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog, sharing
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.log import latest
from recommender.view import DAY_SECONDS, IGNORED, SECOND_US, View

LISTEN_SECONDS = 0.25
# The fetches that are earned by a page's first view in `recrawl_hours`, by a later one, and by a start page.
FIRST_VIEW, LATER_VIEW, START = 18, 2, 6
NEAREST = 14  # of a page's neighbours, those that its first view pays for even after a search for its route
MAX_CITED, CITED_COST = 4, 2  # a page's links to other listed sites that are followed, and what each takes of that
CITED_ROUTE = 3  # fetches in search of a route to such a page
STALE_PERIODS = 7  # of `recrawl_hours`, after which a neighbour is fetched again
ROUTE_SECONDS = 60  # the same for a page that may link to one that has no route
TRAIL_PAGES = 20  # that a site may remember of a session
_BACKLOG_SECONDS = 600  # views from so long before the crawl began still count
_MAX_WAITING, _MAX_NEIGHBOURHOODS, _MAX_REMEMBERED = 200, 10, 10_000


class OtherSite(NamedTuple):
    """Another listed site, whose crawler can be asked for a page."""

    site: Site
    store: SiteStore
    resolver: Resolver


class _Retry(NamedTuple):
    pause: float
    at: float


class GuestCrawl(Crawl):
    def __init__(
        self, site: Site, store: SiteStore, settings: Settings, fetcher: Fetcher, others: Sequence[OtherSite] = ()
    ) -> None:
        super().__init__(site, store, settings, fetcher)
        self._others, self._period = others, settings.recrawl_hours * 3600
        self._checker.keeps_noindex = lambda page: page in self.state.traffic.views
        self._revisits = GuestRevisits(self.state, self._period)
        self._opened: dict[str, float] = {}  # each page's first view since its last fetch; the latest page last
        self._asked = deque[str](maxlen=_MAX_WAITING)  # by the proxy, or by another site's crawler
        self._neighbourhoods = deque[Neighbourhood](maxlen=_MAX_NEIGHBOURHOODS)  # the most urgent last
        self._heard = FIFOCache[bytes, None](_MAX_REMEMBERED)  # a view is reported many times
        self._explored = LRUCache[str, float](_MAX_REMEMBERED)
        self._near_starts: dict[str, list[str]] = {}
        self._retries = LRUCache[str, _Retry](_MAX_WAITING)
        self._page_rations = LRUCache[str, TokenBucket](_MAX_REMEMBERED)
        self._view_ration = TokenBucket(burst=60, per_minute=30)
        self._neighbour_ration = TokenBucket(burst=200, per_minute=20)
        self._positions: dict[int, bytes] = {}  # in the view log
        self._removals = blocks.removals(store)
        self._began, self._listen_at = time.time(), 0.0

    def _backlog(self) -> tuple[int, int]:
        """Count first fetches only: a site is not "still being read" because a page is checked for changes."""
        if not self._has_robots:
            return 0 if self.outages else len(self._new_starts()), 0
        pages = {*self._new_starts(), *filter(self._may_fetch, [*self._opened, *self._asked])}
        pages.update(*(one.in_line(self._is_wanted) for one in self._neighbourhoods))
        return len(pages - self.state.notes.keys()), len(self._retries)

    def _step(self) -> bool:
        now = time.time()
        if not self._has_robots:
            if now < self._robots_at:
                return False
            self._renew_robots()
        elif now >= self._traffic_at:
            self._count_traffic()
        elif self.state.is_stale and now >= self._recompute_at:
            self._recompute()
        elif self._visit_next():
            pass
        elif self.state.is_stale and self._is_small():
            self._recompute()
        else:
            self.state.writer.check()
            self._gate.conclude()
            return False
        return True

    def _renew_robots(self) -> None:
        # RFC 9309 lets a copy be kept for a day. A laptop may be away from its intranet for longer.
        self._read_robots(min(self._period, DAY_SECONDS), min(2 ** min(self.outages, 20), self._period))

    def _recompute(self) -> None:
        super()._recompute()
        sharing.keep_neighbours(self._store, self.state.traffic.views)
        self._revisits.refill(everything=self._gate.address is None)

    def _listen(self) -> None:
        if time.time() < self._listen_at:
            return
        self._listen_at = time.time() + LISTEN_SECONDS
        oldest = (self._began - _BACKLOG_SECONDS) * SECOND_US
        reports = [view for view in latest(self._store, self._positions) if view.stored > oldest]
        self.state.traffic.observe(reports)
        has_news = self._hear(reports)
        if asked := catalog.take_checks(self._store, _MAX_WAITING):
            self._asked += asked
        if (removals := blocks.removals(self._store)) != self._removals:
            # A page that only an erased view led to must leave the catalog.
            self.state.traffic.has_changed = True
            self._removals, self._traffic_at, self._recompute_at = removals, 0, 0
        if stale_before := self._take_order():
            self._revisits.stale_before = stale_before
            self._retries.clear()
        if has_news or asked:
            if not self._has_robots and self._view_ration.has_room():
                self._view_ration.spend()
                self._robots_at = 0  # someone has just reached the site
            self.report()

    def _hear(self, reports: Iterable[View]) -> bool:
        """Put the pages of new views in line. Return whether there were any."""
        has_news = False
        for view in sorted(reports, key=lambda view: view.time):
            is_shown = view.status < 400 or self.state.is_public(view.url)
            if view.view in self._heard or view.crowd == IGNORED or not is_shown or not self._site.covers(view.url):
                continue
            self._heard[view.view], note = None, self.state.notes.get(view.url)
            if note and view.time / SECOND_US <= note.checked < self._began:
                self._explored[view.url] = note.checked  # an earlier crawl has seen to it
                continue
            earlier, has_news = self._opened.pop(view.url, 0), True
            self._opened[view.url] = earlier if earlier > (note.checked if note else 0) else view.time / SECOND_US
            self._retries.pop(view.url, None)
            if len(self._opened) > _MAX_WAITING:
                del self._opened[next(iter(self._opened))]
        return has_news

    def _visit_next(self) -> bool:
        """Do the most urgent piece of work. Return False if there is none."""
        starts = self._new_starts()
        # Before any page is known, nothing shows which addresses log out.
        if (self.state.notes or not starts) and self._visit_opened():
            return True
        if starts:
            if self._visit(starts[0]) and self._has_room():
                self._neighbourhoods.appendleft(self._around(starts[0], START))
        elif self._confirmations:
            if self._may_fetch(page := self._confirmations.popleft()):
                self._visit(page)
        elif self._asked and self._view_ration.has_room():
            self._visit_asked(self._asked.popleft())
        elif self._neighbourhoods:
            self._visit_neighbour()
        elif due := self._revisits.take(self._may_fetch):
            self._visit(due)
        else:
            return False
        return True

    def _new_starts(self) -> list[str]:
        """Return the start pages that have yet to be read. A refusal holds until the next start-up, or order."""
        since, notes = max(self._began, self._revisits.stale_before), self.state.notes
        unread = (one for one in self.state.seeds if one not in notes or _is_shut(notes[one], before=since))
        return list(filter(self._may_fetch, unread))

    def _visit_opened(self) -> bool:
        """Fetch the page that was opened last, so that the catalog has it as it was on the screen."""
        for page, viewed in reversed(self._opened.items()):
            if page in self._retries and time.time() < self._retries[page].at:
                continue
            if not self._may_fetch(page):
                del self._opened[page]
                return True
            if page not in self.state.notes or self.state.notes[page].checked < viewed:
                ration = self._page_rations.setdefault(page, TokenBucket(burst=5, per_minute=2))
                if not (ration.has_room() and self._view_ration.has_room()):
                    continue
                ration.spend()
                self._view_ration.spend()
                if not self._visit(page):
                    return True
            del self._opened[page]
            self._revisits.add(page)
            self._explore(page)
            return True
        return False

    def _explore(self, page: str) -> None:
        if not self.state.is_public(page):
            return
        budget = LATER_VIEW
        if time.time() >= self._explored.get(page, 0) + self._period:
            budget, self._explored[page] = FIRST_VIEW, time.time()
        budget -= CITED_COST * self._cite(self._links_of(page))
        self._neighbourhoods.append(self._around(page, max(budget, 0)))

    def _cite(self, links: Iterable[Link]) -> int:
        """Ask other listed sites' crawlers for the unknown pages that these links lead to. Return how many."""
        addresses = [link.url for link in links if link.in_main and not link.acts and link.url.startswith("http")]
        cited = 0
        for other in self._others:
            targets = filter(None, map(other.resolver.resolve, dict.fromkeys(addresses)))
            pages = dict.fromkeys(one.page for one in targets if one.page and other.site.covers(one.page))
            known = {page.url for page in catalog.find(other.store, list(pages))}
            for page in [page for page in pages if page not in known][: MAX_CITED - cited]:
                catalog.request_check(other.store, page)
                cited += 1
        return cited

    def _visit_asked(self, page: str) -> None:
        note = self.state.notes.get(page)
        if self._may_fetch(page) and (note is None or time.time() > note.checked + LISTEN_SECONDS):
            self._view_ration.spend()
            if page not in self.state.traffic.views:
                self.state.cited.add(page)
            if self._visit(page) and note is None and self._has_room():
                self._neighbourhoods.appendleft(self._around(page, CITED_ROUTE, route_only=True))

    def _visit_neighbour(self) -> None:
        around = self._neighbourhoods[-1]
        self._record_nearest(around)
        if self._neighbour_ration.has_room() and (page := around.take(self._is_wanted)):
            self._neighbour_ration.spend()
            self._visit(page)
        else:
            self._neighbourhoods.pop()

    def _record_nearest(self, around: Neighbourhood) -> None:
        if around.route_only:
            return
        if around.page in self.state.traffic.views:
            sharing.set_neighbours(self._store, around.page, around.nearest(self._may_fetch, NEAREST))
        if around.page in self.state.seeds:
            self._near_starts[around.page] = around.nearest(self._may_fetch, START)
            sharing.set_neighbours(
                self._store, sharing.STARTS, [*self.state.seeds, *chain(*self._near_starts.values())]
            )

    def _has_room(self) -> bool:
        return len(self._neighbourhoods) < _MAX_NEIGHBOURHOODS

    def _around(self, page: str, budget: int, *, route_only: bool = False) -> Neighbourhood:
        return Neighbourhood(self.state, page, self._links_of(page), budget, route_only=route_only)

    def _links_of(self, page: str) -> Sequence[Link]:
        return next((found.links for found in catalog.find(self._store, [page])), ())

    def _is_wanted(self, page: str, for_route: bool) -> bool:
        """Whether a neighbour is worth a request. A page that was read a while ago may have gained a link since."""
        state = self.state
        if page not in state.reach.pages or (state.dead_ends.is_doubtful(page) and page not in state.listed):
            return False
        age = ROUTE_SECONDS if for_route and page in state.linked.pages else STALE_PERIODS * self._period
        stale_before = max(time.time() - age, self._revisits.stale_before)
        return (page not in state.notes or state.notes[page].checked < stale_before) and self._may_fetch(page)

    def _may_fetch(self, page: str) -> bool:
        state = self.state
        if page in self._retries and time.time() < self._retries[page].at:
            return False
        if page not in state.reach.pages:
            target = self._resolver.resolve(self._resolver.origin + page)
            if not target or target.page != page:
                return False
        return state.reach.would_start(page) and not state.may_be_secret(page) and self._limit.has_place(page)

    def _visit(self, page: str) -> bool:
        """Fetch a page, linked or not. Return whether it gave an answer."""
        state, is_new = self.state, page not in self.state.notes
        if time.time() >= self._robots_at:
            self._renew_robots()
        if page not in state.reach.pages:
            state.reach.start({page: page + "index.html" if page.endswith("/") and "?" not in page else ""})
        if has_answered := self._fetch(page):
            self._retries.pop(page, None)
            if is_new:
                self._limit.admit(page)
        else:
            pause = min(2 * self._retries.get(page, _Retry(1, 0)).pause, max(self._period, 60))
            self._retries[page] = _Retry(pause, time.time() + pause)
        return has_answered

    def _record(self, page: str, found: Verdict) -> None:
        if self._gate.has_login:
            self._drop_trail(found.note)
        is_product = page in self.state.products or catalog.is_product(found.page(page))
        sentences, viewed = found.reading.sentences, self._opened.get(page, 0)
        self._confirmations += self._changes.observe(page, found.note, sentences, is_product=is_product, viewed=viewed)
        self.state.record(found.page(page), found.note)

    def _drop_trail(self, note: Note) -> None:
        """A wiki shows a session the pages that it has just opened. That must not count as a link to a secret one."""
        notes, linked = self.state.notes, self.state.linked.pages
        menu = note.leads[len(note.content) :]
        if suspects := {lead for lead in menu if lead in notes and lead not in linked}:
            suspects.intersection_update(heapq.nlargest(TRAIL_PAGES, notes, key=lambda page: notes[page].checked))
            note.leads = tuple(lead for lead in note.leads if lead not in suspects)
            note.in_menus -= len(suspects)


def _is_shut(note: Note, before: float) -> bool:
    return bool(note.refusal) and not note.leads and note.checked < before
