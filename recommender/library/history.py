"""When a person last read each page of a site."""

import threading

from cachetools import TTLCache

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks, log
from recommender.view import VISIT_PAUSE_SECONDS

_MAX_CACHED = 200


class Histories:
    """Reading the log is slow, so it is cached for less time than Redis keeps the visit in progress."""

    def __init__(self) -> None:
        self._stored = TTLCache[tuple[str, int, int], dict[str, float]](_MAX_CACHED, VISIT_PAUSE_SECONDS / 3)
        self._lock = threading.Lock()

    def of(self, site: SiteStore, visitor: int) -> dict[str, float]:
        """Return the times in seconds since 1970. It may be called from several threads."""
        key = site.name, visitor, blocks.removals(site)
        with self._lock:
            if (stored := self._stored.get(key)) is None:
                stored = self._stored[key] = _last_views(site, visitor)
        return stored | log.visit_so_far(site, visitor)


def _last_views(site: SiteStore, visitor: int) -> dict[str, float]:
    from recommender.store.views.erasure import views_of  # it imports Polars

    views = views_of(site, visitor)
    return {url: time / 1e6 for url, time in views.filter(views["status"] < 400).select("url", "time").iter_rows()}
