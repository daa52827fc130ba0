"""A site's views in memory, cut into visits once, so that a page only has to filter and count."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import polars as pl
import redis
from cachetools import LRUCache, cached

from recommender.catalog.page import Page
from recommender.settings import Settings
from recommender.store import catalog
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views.table import ViewTable, without_future
from recommender.suggester import Suggester
from recommender.trails import Trails, changes, page_before

logger = logging.getLogger(__name__)

_QUICK_SECONDS = 0.2  # a history that is made this fast is brought up to date for each request
_REST = 4  # any other takes at most one part in five of the time
_IDLE_SECONDS = 15 * 60
_MOST_KEPT = 16


@dataclass(frozen=True)
class History:
    """All of a site's views at one moment.

    `trails.views` has the columns of `Trails`, and `interest` (null if unknown), `entry` and `exit` (the first and
    last view of a visit) and `previous_url` (`previous` as it was visited, with no aliases merged).
    """

    trails: Trails
    failures: pl.DataFrame  # the views with a status of 400 or more, oldest first, which are in no visit
    catalog: Mapping[str, Page]
    oldest: int
    newest: int
    _kept: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(_MOST_KEPT))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, views: pl.DataFrame, pages: Mapping[str, Page], settings: Settings) -> Self:
        trails = Trails.of(views, pages)
        visit = pl.col("visit")
        marked = trails.views.with_columns(
            interest=pl.Series(trails.interest(settings.interest_margin), nan_to_null=True),
            previous_url=page_before("url", pl.col("source")),
            entry=changes("visit"),
            exit=visit.ne_missing(visit.shift(-1)),
        )
        oldest, newest = (views["time"][0], views["time"][-1]) if views.height else (time.time_ns() // 1000,) * 2
        return cls(Trails(marked, trails.pages), views.filter(pl.col("status") >= 400), pages, oldest, newest)

    @cached_property
    def titles(self) -> dict[str, str]:
        """Of public pages, by URL."""
        pages = self.trails.pages
        return {url: pages.titles[page] for url, page in pages.merged_numbers().items() if page in pages.titles}

    def kept[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns, remembered until the views or the catalog change."""
        return cached(self._kept, lambda: key, self._lock)(make)()


class Holder:
    """Keeps one site's history fresh while someone looks at it, and lets it go when no one does."""

    def __init__(self, store: SiteStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._lock, self._following = threading.Lock(), threading.Lock()
        self._asked = self._cost = 0.0
        self._forget()

    def _forget(self) -> None:
        self._table = ViewTable(self._store)
        self._history: History | None = None
        self._catalog: tuple[int, Mapping[str, Page]] = (-1, {})
        self._follower = Follower(self._store, self._settings)
        self._behind = True

    def history(self) -> History:
        self._asked = time.monotonic()
        if (held := self._history) is not None and self._cost > _QUICK_SECONDS:
            return held
        with self._lock:
            unfollowed = self._history is None
            held = self._refresh()
            if unfollowed:
                threading.Thread(target=self._follow, daemon=True).start()
            return held

    def suggester(self) -> Suggester | None:
        with self._following:
            return self._follower.catch_up()

    def _refresh(self) -> History:
        # The processor's time, so that a busy machine does not make a small site look large.
        began = time.process_time()
        self._behind |= self._table.refresh()
        if (version := catalog.version(self._store)) != self._catalog[0]:
            self._catalog, self._behind = (version, catalog.load(self._store)), True
        if self._behind or self._history is None:
            self._history = History.of(without_future(self._table.views), self._catalog[1], self._settings)
            self._behind, self._cost = False, time.process_time() - began
        return self._history

    def _follow(self) -> None:
        while True:
            time.sleep(max(2, _REST * self._cost))
            with self._lock:
                if time.monotonic() - self._asked > _IDLE_SECONDS:
                    return self._forget()
                try:
                    self._refresh()
                except redis.RedisError:
                    continue  # each request finds that out for itself, and says so
                except Exception:
                    logger.exception("Could not read the views of %s", self._store.name)
