"""Gives a log's views their `crowd`, as the proxy does for reports."""

from collections.abc import Sequence

import polars as pl

from recommender.store.views.columns import SCHEMA
from recommender.view import IGNORED, crowd_of

# `place` is a hash of an address and a day, which only this import can make. It is null in a table.
_KEYS = ("place", "visitor", "page")
_PAGE = pl.col("url").hash()


def crowds_in(scans: Sequence[pl.LazyFrame]) -> pl.DataFrame:
    """Return the `crowd` of each place, visitor and page, where several visitors share the place."""
    visitors = pl.concat(scan.group_by("place", "visitor").agg(pl.min("time")).collect() for scan in scans)
    visitors = visitors.filter(pl.col("place").is_duplicated()).sort("time", "visitor")
    visitors = visitors.select("place", "visitor", earlier=pl.int_range(pl.len(), dtype=pl.Int32).over("place"))
    views = pl.concat(
        scan.join(visitors.lazy(), ["place", "visitor"])
        .select("place", "visitor", "earlier", page=_PAGE)
        .unique()
        .collect()
        for scan in scans
    )
    views = views.sort("earlier")
    repeats = pl.int_range(pl.len(), dtype=pl.Int32).over("place", "page")
    earlier, opened = views.select("earlier", repeats=repeats).to_numpy().T
    crowd = pl.Series("crowd", crowd_of(earlier, opened)).clip(0, IGNORED - 1).cast(SCHEMA["crowd"])
    return views.select(_KEYS).with_columns(crowd)


def with_crowds(views: pl.DataFrame, crowds: pl.DataFrame) -> pl.DataFrame:
    views = views.with_columns(page=_PAGE).join(crowds, _KEYS, "left", maintain_order="left")
    return views.drop("place", "page").with_columns(pl.col("crowd").fill_null(0))
