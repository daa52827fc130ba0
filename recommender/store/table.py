"""The view log as a table with one row for each view, oldest first."""

from collections.abc import Sequence

import polars as pl

from recommender.store import log
from recommender.store.columns import SCHEMA
from recommender.store.connection import SiteStore
from recommender.store.imported import ImportedViews, oldest_first
from recommender.view import View

__all__ = ["SCHEMA", "ViewTable", "merge", "read_views", "table_of"]

_TOTALS = ("active_ms", "scrolls", "depth", "copies")
_LISTS = ("shown", "clicks")
_OF_VISITOR = ("visitor", "holdout", "held_out")


def table_of(reports: Sequence[View]) -> pl.DataFrame:
    return pl.DataFrame({name: [getattr(report, name) for report in reports] for name in SCHEMA}, SCHEMA)


def merge(reports: pl.DataFrame) -> pl.DataFrame:
    """Merge the reports of each view, so that a repeat or a late copy changes nothing.

    Totals only grow, and all else is as first reported. The visitor may change once: to a remembered one.
    """
    repeated = pl.col("view").is_duplicated()
    merged = (
        reports.filter(repeated)
        .sort("stored")
        .group_by("view")
        .agg(
            pl.exclude(*_OF_VISITOR, "remembered", *_TOTALS, *_LISTS).first(),
            pl.col(*_OF_VISITOR).get(pl.col("remembered").arg_max()),
            pl.col("remembered", *_TOTALS).max(),
            *(pl.col(name).get(pl.col(name).list.len().arg_max()) for name in _LISTS),
        )
    )
    return pl.concat([reports.filter(~repeated), merged.select(SCHEMA.names())]).sort("time", "visitor", "view")


class ViewTable:
    """A site's views, reported and imported, kept up to date by reading only what is new."""

    def __init__(self, site: SiteStore) -> None:
        self._site = site
        self._positions: dict[int, bytes] = {}
        self._imported = ImportedViews(site)
        self._reported = self.views = pl.DataFrame(schema=SCHEMA)

    def refresh(self) -> bool:
        """Return whether anything changed."""
        # A read that fails half way must leave the positions where they were.
        positions = dict(self._positions)
        new = [table_of(batch) for batch in log.read(self._site, positions)]
        if not self._imported.refresh() and not new:
            return False
        if new:
            self._reported = merge(pl.concat([self._reported, *new]))
        self._positions = positions
        self.views = _together(self._imported.views, self._reported)
        return True


def _together(imported: pl.DataFrame, reported: pl.DataFrame) -> pl.DataFrame:
    if reported.is_empty():
        return imported
    # Most of what is imported is older than every report, and need not be copied.
    older = imported["time"].search_sorted(reported["time"][0], side="left")
    if older < imported.height:
        reported = oldest_first([imported.slice(older), reported])
    return pl.concat([imported.head(older), reported], rechunk=False)


def read_views(site: SiteStore) -> pl.DataFrame:
    table = ViewTable(site)
    table.refresh()
    return table.views
