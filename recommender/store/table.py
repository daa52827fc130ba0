"""The view log as a table with one row for each view, oldest first."""

from collections.abc import Sequence

import polars as pl

from recommender.store import log
from recommender.store.connection import SiteStore
from recommender.view import View

SCHEMA = pl.Schema(
    {
        "view": pl.Binary(),
        "visitor": pl.UInt64(),
        "time": pl.Int64(),
        "stored": pl.Int64(),
        "url": pl.String(),
        "source": pl.String(),
        "link": pl.String(),
        "referrer": pl.String(),
        "suggested": pl.String(),
        "cached": pl.Boolean(),
        "back": pl.Boolean(),
        "remembered": pl.Boolean(),
        "status": pl.UInt16(),
        "device": pl.String(),
        "active_ms": pl.UInt32(),
        "scrolls": pl.UInt32(),
        "depth": pl.UInt8(),
        "copies": pl.UInt32(),
        "shown": pl.List(pl.String()),
        "clicks": pl.List(pl.String()),
        "visit": pl.Int64(),
    }
)
_TOTALS = ("active_ms", "scrolls", "depth", "copies")
_LISTS = ("shown", "clicks")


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
            pl.exclude("visitor", "remembered", *_TOTALS, *_LISTS).first(),
            pl.col("visitor").get(pl.col("remembered").arg_max()),
            pl.col("remembered", *_TOTALS).max(),
            *(pl.col(name).get(pl.col(name).list.len().arg_max()) for name in _LISTS),
        )
    )
    return pl.concat([reports.filter(~repeated), merged.select(SCHEMA.names())]).sort("time", "view")


class ViewTable:
    """A site's views, kept up to date by reading only what is new."""

    def __init__(self, site: SiteStore) -> None:
        self._site = site
        self._positions: dict[int, bytes] = {}
        self.views = pl.DataFrame(schema=SCHEMA)

    def refresh(self) -> bool:
        """Return whether anything was new."""
        # A read that fails half way must leave the positions where they were.
        positions = dict(self._positions)
        new = [table_of(batch) for batch in log.read(self._site, positions)]
        if new:
            self.views = merge(pl.concat([self.views, *new]))
        self._positions = positions
        return bool(new)


def read_views(site: SiteStore) -> pl.DataFrame:
    table = ViewTable(site)
    table.refresh()
    return table.views
