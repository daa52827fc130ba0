"""A worker's state for one site. A thread refreshes it, so that no request waits for Redis or a model."""

import asyncio
import contextlib
import functools
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import redis
from cachetools import TTLCache
from mitmproxy.http import HTTPFlow

from proxy.forward import side_of
from proxy.forward.people import Person
from proxy.rewriting.skip_reasons import SKIP_REASONS
from proxy.site.feed import SnapshotFeed
from recommender.dimensions.texts import only_looks_like_search
from recommender.masking.pages import OpenPages, Risk, masked, risk_of, sensitive_parts
from recommender.settings import Settings
from recommender.site import Site
from recommender.staff.back_office import BackOffice
from recommender.staff.members import Staff
from recommender.store import catalog, heartbeats, open_pages, sharing
from recommender.store.redis.connection import SiteStore
from recommender.store.views import log
from recommender.suggester import Suggester
from recommender.urls import PathPatterns, clean
from recommender.view import DAY_SECONDS, View

logger = logging.getLogger(__name__)

_MAX_UNCHECKED = 1000
_MAX_AROUND = 50  # pages of each kind whose neighbours count
_MAX_LOGINS = 1000
_REDIS_SECONDS = 1
_OFFERED_SECONDS = 10  # between writes

type Login = tuple[tuple[str, str], ...]  # the headers Cookie and Authorization, where a request has them


class _Excluded(PathPatterns):
    """In forward mode, all that is outside the listed folders too."""

    def __init__(self, site: Site, patterns: Iterable[str]) -> None:
        super().__init__(patterns)
        self._site = site

    def __contains__(self, page: str) -> bool:
        return not self._site.covers(page) or super().__contains__(page)


class ServedSite:
    def __init__(self, site: Site, store: SiteStore, settings: Settings, *, is_one_of_several: bool = False) -> None:
        self.site = site
        self.is_one_of_several = is_one_of_several
        self.store = store
        self.settings = settings
        self.excluded = _Excluded(site, settings.exclude) if site.is_guest else PathPatterns(settings.exclude)
        self.is_shared = site.is_guest and bool(settings.proxy_password)
        self.has_meta_policy = False  # a page's own <meta> has refused the tracker at `SIDE_PORT`
        self.back_office = BackOffice(settings.count_paths)
        self.staff = Staff(settings)
        self.hidden = PathPatterns(settings.hide_panel)
        self._rules = settings.url_rules()
        self.cleaned = functools.lru_cache(4096)(functools.partial(clean, rules=self._rules))
        self._feed = SnapshotFeed(store, settings)
        self._reachable = True
        self._skipped: Counter[str] = Counter()
        self._explained: set[str] = set()
        self._named_public = PathPatterns(settings.public_paths)
        self._unchecked: set[str] = set()
        self._offered: set[str] = set()
        self._offered_due = 0.0
        # By a person's key, in memory alone.
        self.logins = TTLCache[str, Login](_MAX_LOGINS, DAY_SECONDS)

    @property
    def suggester(self) -> Suggester | None:
        return self._feed.suggester

    def login_of(self, person: Person | None) -> Login:
        return self.logins.get(person.key, ()) if person else ()

    async def known_to(self, suggester: Suggester, visitor: int | None, trail: Sequence[str] = ()) -> set[int]:
        """Return the pages that would be in a shared proxy's catalog whatever any one colleague had read.

        Those are the visitor's own, those that several have read, and the neighbours of both and of the start pages.
        """
        context, readers = suggester.context, suggester.snapshot.readers
        own = [] if (row := readers.row_of(visitor)) is None else readers.seen.row(row).pages.tolist()
        recent = [] if visitor is None else await self.query(log.visit_so_far, visitor) or {}
        common = suggester.snapshot.busiest.tolist()
        around = [*trail, *recent][-_MAX_AROUND:]
        around += [context.pages.urls[page] for page in own[:_MAX_AROUND] + common[:_MAX_AROUND]]
        near = await self.query(sharing.neighbours, around) or ()
        return {*own, *common, *(context.numbers.get(url, -1) for url in (*trail, *recent, *near))}

    def name_of(self, page: str) -> str:
        """Return the name by which the models know a cleaned page."""
        return self.suggester.name_of(page) if self.suggester and sensitive_parts(page, self._rules) else page

    def page_of(self, path: str) -> str | None:
        return (page := self.cleaned(path)) and self.name_of(page)

    async def mask(self, views: list[View]) -> None:
        """Mask possible secrets in the views' URLs, except in pages that are known to be open to all."""
        pages = (page for view in views for page in (view.url, view.source) if page)
        parts = [part for page in pages for part in sensitive_parts(page, self._rules)]
        if not parts:
            return
        suggester = self.suggester
        opened = OpenPages({page for part in parts for page in part.pages if suggester and suggester.is_public(page)})
        if not all(map(opened.has, parts)) and (stored := await self.query(open_pages.among, parts)):
            opened = stored._replace(linked={*opened.linked, *stored.linked})
        for view in views:
            if only_looks_like_search(view.url, opened.linked):
                view.search = ""
            view.url = masked(view.url, self._rules, opened)
            view.source = view.source and masked(view.source, self._rules, opened)

    async def query[T](self, function: Callable[..., T], *arguments: object) -> T | None:
        """Call `function(store, *arguments)` in a thread. Return None if Redis is slow, or known to be away."""
        if self._reachable:
            try:
                async with asyncio.timeout(_REDIS_SECONDS):
                    return await asyncio.to_thread(function, self.store, *arguments)
            except (redis.RedisError, TimeoutError):
                self._reachable = False
        return None

    def note_skipped(self, page: str | None, reason: str) -> None:
        self._skipped[reason] += 1
        if reason not in self._explained:
            self._explained.add(reason)
            page = page and masked(page, self._rules)
            logger.warning(
                "%s is not tracked, because %s. Others like it are only counted.", page, SKIP_REASONS[reason]
            )

    def note_seen(self, page: str) -> None:
        """Ask the crawler to check a page that `public_paths` covers, since perhaps no link leads to it."""
        has_room = len(self._unchecked) < _MAX_UNCHECKED
        if has_room and page in self._named_public and risk_of(page, self._rules) < Risk.SECRET:
            self._unchecked.add(page)

    def note_refused(self, path: str) -> None:
        page, suggester = self.page_of(path), self.suggester
        if page and suggester and suggester.is_public(page) and len(self._unchecked) < _MAX_UNCHECKED:
            self._unchecked.add(page)

    def note_offered(self, addresses: Iterable[str]) -> None:
        """Have the crawler check these suggestions sooner."""
        if len(self._offered) < catalog.MAX_OFFERED:
            self._offered.update(addresses)

    def follow(self, stop: threading.Event) -> None:
        while True:
            try:
                if self.is_shared and not sharing.is_shared(self.store):
                    sharing.mark(self.store)
                self._feed.refresh()
            except redis.RedisError:
                self._reachable = False
                self._feed.do_without_redis()
            else:
                self._reachable = True
                with contextlib.suppress(redis.RedisError):
                    self._flush_notes()
            if stop.wait(min(1, self.settings.refresh_seconds)):
                return

    def _flush_notes(self) -> None:
        skipped, self._skipped = self._skipped, Counter()
        heartbeats.add_skipped(self.store, dict(skipped))
        while self._unchecked:
            catalog.request_check(self.store, self._unchecked.pop())
        if self._offered and time.monotonic() >= self._offered_due:
            offered, self._offered = self._offered, set()
            self._offered_due = time.monotonic() + _OFFERED_SECONDS
            # A request may still be adding to the set.
            catalog.note_offered(self.store, filter(None, map(self.cleaned, offered.copy())))


class Arrival(NamedTuple):
    """The context of a request: its site, and the addresses that the visitor used."""

    served: ServedSite
    origin: str  # the address by which the visitor knows the site
    request_origin: str  # the address that this request came to; it differs when it went round the public one
    address: str  # the visitor's own
    moved: bool = False  # whether the origin knows the site by another address
    country: str | None = None  # as a trusted front server names it
    remote: str = ""  # the origin of the page that asks, if its script tag names another host: see `remote.py`
    person: Person | None = None  # in forward mode, where the proxy knows who this is
    login: Login | None = None  # what that person's browser sends with the site's own pages

    @property
    def side(self) -> str:
        return side_of(self.origin, self.served.site.name)

    @property
    def is_own_page(self) -> bool:
        """Whether a page of Footpath's asks, in forward mode, at an address that the site's scripts cannot read."""
        return self.request_origin == self.side and not self.remote

    @property
    def cookie_suffix(self) -> str:
        """Sites that are not proxied may share Footpath's host, but a visitor's choice is for one site."""
        is_sharing = self.remote and self.served.is_one_of_several and not self.served.site.is_guest
        return f"-{crc32(self.served.site.name.encode()):08x}" if is_sharing else ""

    def attach(self, flow: HTTPFlow) -> None:
        flow.metadata["footpath"] = self


def arrival_of(flow: HTTPFlow) -> Arrival | None:
    return flow.metadata.get("footpath")


def is_ours(flow: HTTPFlow) -> bool:
    return flow.request.data.path.startswith(b"/_footpath/")
