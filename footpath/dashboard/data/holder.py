"""Keeps one site's history fresh while someone looks at it, and lets it go when no one does."""

import threading
import time
from concurrent.futures import Future, wait

from footpath.dashboard.data.cache import rest_after
from footpath.dashboard.data.directory_loader import DirectoryLoader
from footpath.dashboard.data.history import History
from footpath.dashboard.data.loader import Loader
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views.table import LogReader
from recommender.suggester import Suggester

_PATIENCE_SECONDS = 0.25  # on a large site, a request then takes the history as it was
_IDLE_SECONDS = 15 * 60


class StillLoadingError(FootpathError):
    pass


class Holder:
    def __init__(self, store: SiteStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._lock, self._following = threading.Lock(), threading.Lock()
        self._asked = self._rests_until = 0.0
        self._forget()

    def _forget(self) -> None:
        self._reader = LogReader(self._store)
        self._loader = Loader(self._reader, self._settings.interest_margin)
        self._directories = DirectoryLoader(self._store)
        self._follower = Follower(self._store, self._settings)
        self._history: History | None = None
        self._loading: Future[History] | None = None
        self._is_stale = True
        self._is_watched = False

    def history(self, patience: float | None = None) -> History:
        """Raise StillLoadingError if views must be read first, and that takes more seconds than `patience`."""
        while True:
            with self._lock:
                self._follow()
                held, loading, removals = self._history, self._loading, self._reader.removals
                if loading and held and held.is_small:
                    # With the lock held, so that no request joins a load that began before its views came.
                    wait([loading])
            if loading and wait([loading], _PATIENCE_SECONDS if held else patience).done:
                held = loading.result()
            if held is None:
                raise StillLoadingError("Footpath is reading the site's views. This page opens as soon as it has them.")
            if held.removals == removals:
                return held

    def _follow(self) -> None:
        """Look at the log and the catalog, and start a load if one is due."""
        self._asked = time.monotonic()
        if not self._is_watched:
            self._is_watched = True
            threading.Thread(target=self._forget_when_idle, daemon=True).start()
        if self._loading and self._loading.done():
            self._is_stale |= self._loading.exception() is not None
            self._history = self._history if self._loading.exception() else self._loading.result()
            self._loading = None
        self._is_stale |= self._reader.refresh()
        if self._history and self._history.removals != self._reader.removals:
            self._history = None  # what was removed is never shown again
        held = self._history
        is_stale = self._is_stale or self._directories.is_stale()
        is_due = held is None or (is_stale and (held.is_small or self._asked >= self._rests_until))
        if is_due and not self._loading:
            self._loading, self._is_stale = Future(), False
            threading.Thread(target=self._run, args=(self._loading, held is not None), daemon=True).start()

    def _run(self, outcome: Future[History], rests: bool) -> None:
        began = time.process_time()
        try:
            history = self._loader.load(self._directories.load())
        except BaseException as error:  # Polars's panics are no Exception
            outcome.set_exception(error)
        else:
            self._rests_until = time.monotonic() + rests * rest_after(time.process_time() - began)
            outcome.set_result(history)

    def suggester(self) -> Suggester | None:
        with self._following:
            return self._follower.catch_up()

    def _forget_when_idle(self) -> None:
        while True:
            time.sleep(max(1, self._asked + _IDLE_SECONDS - time.monotonic()))
            with self._lock:
                if time.monotonic() - self._asked >= _IDLE_SECONDS:
                    return self._forget()
