"""Counts how often suggestions were shown, taken and read."""

import polars as pl

from footpath.dashboard.data.selection import fetch

COUNTS = ("shown", "taken", "read")


def results(impressions: pl.LazyFrame) -> pl.DataFrame:
    """Return COUNTS for each `page` that was suggested `on` a page, by `section` and `reason`."""
    pairs = impressions.group_by("on", "page", "section", "reason")
    return fetch(pairs.agg(pl.len().alias("shown"), pl.sum("taken", "read")))


def summed(found: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Add up `results` by some of their columns, the most shown first, and add the `rate` of reads."""
    sums = found.group_by(by).agg(pl.sum(*COUNTS)).sort("shown", *by, descending=[True, *[False] * len(by)])
    return sums.with_columns(rate=pl.col("read") / pl.col("shown"))
