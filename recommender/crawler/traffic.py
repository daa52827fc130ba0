"""How much each page is read. It sets the order of the crawl, and never makes a page public."""

import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

import polars as pl
from cachetools import FIFOCache

from recommender.store.redis.connection import SiteStore
from recommender.store.views import imports
from recommender.store.views.table import LATEST, LogReader
from recommender.view import IGNORED, SECOND_US, View

MAX_VIEWS = 1_000_000  # the newest
MAX_PAGES = 300_000  # the most read
BUSY_PAGES = 30
_MAX_REMEMBERED = 20_000


class Traffic:
    """Counts the newest views in the log, and adds those that come until the next count."""

    def __init__(self, store: SiteStore, *, keeps_times: bool = False) -> None:
        self.visitors, self.views = Counter[str](), Counter[str]()
        self.busy: set[str] = set()
        self.latest: dict[str, float] = {}  # when each page was last viewed, if it `keeps_times`
        self.last_view = 0.0
        self.has_changed = True
        self._store, self._keeps_times = store, keeps_times
        self._ranked: list[int] = []  # each page's visitors at the last count, in rising order
        self._seen = FIFOCache[int, bytes](_MAX_REMEMBERED)  # the latest view by a visitor of a page
        self._imports: list[int] = []

    def recount(self) -> None:
        """Count the log again, if it has changed."""
        if not (self.has_new_import() or self.has_changed):
            return
        self._imports, self.has_changed = self._finished_imports(), False
        log = LogReader(self._store, for_models=True)
        log.refresh()
        views = log.between(log.start_of_newest(MAX_VIEWS), LATEST, ("url", "visitor", "status", "time"))
        shown = views.filter(pl.col("status") < 400)
        counts = shown.group_by("url").agg(pl.n_unique("visitor"), pl.len(), pl.max("time") / SECOND_US)
        counts = counts.sort("visitor", "len", "url").tail(MAX_PAGES)
        pages, self._ranked = list(map(sys.intern, counts["url"])), counts["visitor"].to_list()
        self.visitors = Counter(dict(zip(pages, self._ranked, strict=True)))
        self.views = Counter(dict(zip(pages, counts["len"], strict=True)))
        self.busy = set(pages[-BUSY_PAGES:])
        if self._keeps_times:
            self.latest = dict(zip(pages, counts["time"], strict=True))
            self.last_view = max(self.latest.values(), default=0)

    def has_new_import(self) -> bool:
        return self._finished_imports() != self._imports

    def observe(self, reports: Iterable[View]) -> None:
        for report in reports:
            self.has_changed = True
            has_room = report.url in self.views or len(self.views) < 2 * MAX_PAGES
            if report.status < 400 and report.crowd != IGNORED and has_room:
                last = self._seen.get(key := hash((report.visitor, report.url)))
                self._seen[key] = report.view
                self.visitors[report.url] += last is None
                self.views[report.url] += last != report.view
                if self._keeps_times:
                    self.latest[report.url] = max(self.latest.get(report.url, 0), report.time / SECOND_US)
                    self.last_view = max(self.last_view, self.latest[report.url])

    def rank(self, page: str) -> float:
        """Return how many pages have at least as many visitors. For a page with none, that is endless."""
        visitors = self.visitors.get(page)
        return len(self._ranked) - bisect_left(self._ranked, visitors) if visitors else float("inf")

    def visitors_at(self, rank: int) -> int:
        return self._ranked[-rank - 1] if rank < len(self._ranked) else 0

    def _finished_imports(self) -> list[int]:
        return [record.number for record in imports.listed(self._store) if record.finished]
