"""The view log as a table with one row for each view, oldest first."""

import time

import polars as pl

from recommender.store.redis.connection import SiteStore
from recommender.store.views.columns import SCHEMA
from recommender.store.views.imported import ImportedViews, oldest_first
from recommender.store.views.reported import ReportedViews

_FUTURE = 2 * 86_400_000_000  # microseconds: more than any time zone explains


class ViewTable:
    """A site's views, reported and imported, kept up to date by reading only what is new."""

    def __init__(self, site: SiteStore) -> None:
        self._imported = ImportedViews(site)
        self._reported = ReportedViews(site)
        self._behind = False
        self.views = pl.DataFrame(schema=SCHEMA)

    @property
    def removals(self) -> int:
        """How many removals of views the table reflects."""
        return self._reported.removals

    def refresh(self) -> bool:
        """Read what is new, and return whether anything changed."""
        # The second read may fail after the first has found something.
        self._behind |= self._reported.refresh()
        self._behind |= self._imported.refresh()
        if not self._behind:
            return False
        self.views, self._behind = _together(self._imported.views, self._reported.views), False
        return True


def _together(imported: pl.DataFrame, reported: pl.DataFrame) -> pl.DataFrame:
    if reported.is_empty():
        return imported
    # Most of what is imported is older than every report, and need not be copied.
    older = imported["time"].search_sorted(reported["time"][0], side="left")
    if older < imported.height:
        reported = oldest_first([imported.slice(older), reported])
    return pl.concat([imported.head(older), reported], rechunk=False)


def without_future(views: pl.DataFrame) -> pl.DataFrame:
    """Leave out what a wrong clock dated in the future. Age counts from the newest view, so all else would be old.

    If that is most of the views, it is our own clock that is behind.
    """
    past = views["time"].search_sorted(time.time_ns() // 1000 + _FUTURE)
    return views.head(past) if views.height > past >= views.height / 2 else views


def read_views(site: SiteStore) -> pl.DataFrame:
    table = ViewTable(site)
    table.refresh()
    return table.views
