"""Keeps one site's history fresh while someone looks at it, and lets it go when no one does."""

import contextlib
import threading
import time
from concurrent.futures import CancelledError, Future, wait

from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.history import History, rest_after
from footpath.dashboard.data.loader import Loader
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.store import catalog
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views.table import LogReader
from recommender.suggester import Suggester

_PATIENCE_SECONDS = 0.25  # on a large site, a request then takes the history as it was
_SMALL_CATALOG = 500
_IDLE_SECONDS = 15 * 60


class StillLoadingError(FootpathError):
    pass


class _Feed:
    """The histories of a site between two removals of views, so that nothing that was removed outlasts it."""

    def __init__(self, reader: LogReader, directory: Directory, settings: Settings) -> None:
        self.removals = reader.removals
        self.history: History | None = None
        self.loader = Loader(reader, directory, settings.interest_margin)
        self._changes: list[tuple[int, int]] = []
        self._loading: Future[History] | None = None
        self._taken = 0  # how many of the changes the present load covers
        self._rest_until = 0.0

    def follow(self, changed: tuple[int, int] | None, directory: Directory) -> Future[History] | None:
        """Note a change, and return the load that is under way, if any."""
        self._changes += [changed] if changed else []
        if self._loading and self._loading.done():
            if not self._loading.exception():
                del self._changes[: self._taken]
            self._loading = None
        held = self.history
        due = held is None or held.is_small or time.monotonic() >= self._rest_until
        if due and not self._loading and (held is None or self._changes or held.directory is not directory):
            self._loading, self._taken = Future(), len(self._changes)
            span = (min(self._changes)[0], max(end for _, end in self._changes)) if self._changes else None
            threading.Thread(target=self._load, args=(self._loading, span, directory), daemon=True).start()
        return self._loading

    def _load(self, loading: Future[History], changed: tuple[int, int] | None, directory: Directory) -> None:
        began = time.process_time()
        try:
            history = self.loader.load(changed, directory)
        except BaseException as error:  # Polars's panics are no Exception
            loading.set_exception(error)
            return
        if self.history:
            self._rest_until = time.monotonic() + rest_after(time.process_time() - began)
        self.history = history
        loading.set_result(history)


class Holder:
    def __init__(self, store: SiteStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._lock, self._following = threading.Lock(), threading.Lock()
        self._asked = self._catalog_rests_until = 0.0
        self._forget()

    def _forget(self) -> None:
        self._reader = LogReader(self._store)
        self._feed: _Feed | None = None
        self._directory = Directory({}, -1)
        self._follower = Follower(self._store, self._settings)

    def history(self, patience: float | None = None) -> History:
        """Raise StillLoadingError if the views must all be read, and that takes more seconds than `patience`."""
        while True:
            with contextlib.suppress(CancelledError):
                return self._history(patience)

    def _history(self, patience: float | None) -> History:
        with self._lock:
            self._asked = time.monotonic()
            self._follow_catalog()
            changed = self._reader.refresh()
            if self._feed is None:
                threading.Thread(target=self._forget_when_idle, daemon=True).start()
            elif self._feed.removals != self._reader.removals:
                self._feed.loader.abandoned = True
            if self._feed is None or self._feed.loader.abandoned:
                self._feed = _Feed(self._reader, self._directory, self._settings)
            loading, held = self._feed.follow(changed, self._directory), self._feed.history
            if loading and held and held.is_small:
                # With the lock held, so that the next request does not join a load that began before its views came.
                return loading.result()
        if loading and held is None and not wait([loading], patience).done:
            raise StillLoadingError("Footpath is reading the site's views. This page opens as soon as it has them.")
        if loading and (held is None or wait([loading], _PATIENCE_SECONDS).done):
            return loading.result()
        assert held
        return held

    def _follow_catalog(self) -> None:
        """A crawl changes the catalog all the time, so a large one is read again only after a rest."""
        if len(self._directory.catalog) > _SMALL_CATALOG and time.monotonic() < self._catalog_rests_until:
            return
        if (version := catalog.version(self._store)) != self._directory.version:
            began = time.thread_time()
            self._directory = Directory(catalog.load(self._store), version)
            self._catalog_rests_until = time.monotonic() + rest_after(time.thread_time() - began)

    def suggester(self) -> Suggester | None:
        with self._following:
            return self._follower.catch_up()

    def _forget_when_idle(self) -> None:
        while True:
            time.sleep(max(1, self._asked + _IDLE_SECONDS - time.monotonic()))
            with self._lock:
                if time.monotonic() - self._asked >= _IDLE_SECONDS:
                    return self._forget()
