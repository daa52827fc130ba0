"""Follows the catalog for the dashboard. Only what changed is read, and a large one is seldom indexed again."""

import time

from footpath.dashboard.data.cache import rest_after
from footpath.dashboard.data.directory import Directory
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore

_SMALL_CATALOG = 500
_LONGEST_REST_SECONDS = 1800


class DirectoryLoader:
    def __init__(self, store: SiteStore) -> None:
        self._store = store
        self._last = Directory({}, -1)
        self._rests_until = 0.0

    def is_stale(self) -> bool:
        return catalog.version(self._store) != (self._last.version if self._is_resting() else self._last.indexed)

    def _is_resting(self) -> bool:
        return len(self._last.catalog) > _SMALL_CATALOG and time.monotonic() < self._rests_until

    def load(self) -> Directory:
        if not self.is_stale():
            return self._last
        last, began = self._last, time.thread_time()
        if changes := catalog.changed_since(self._store, last.version):
            version, changed = changes
            pages = dict(last.catalog)
            for url in changed:
                pages.pop(url, None)
            pages.update((page.url, page) for page in catalog.find(self._store, changed))
            if self._is_resting():
                self._last = last.patched(pages, version, changed)
                return self._last
        else:
            version, pages = catalog.version(self._store), catalog.load(self._store)
        self._last = Directory(pages, version)
        self._rests_until = time.monotonic() + rest_after(time.thread_time() - began, _LONGEST_REST_SECONDS)
        return self._last
