"""Prepares the steps that faults are found in, and sets how much evidence a finding needs."""

import polars as pl

from recommender.analysis.stored import viewing_ms
from recommender.trails import changes

MIN_VISITORS = 10
_Z = 1.96


def steps_of(views: pl.DataFrame) -> pl.DataFrame:
    """Return the steps of `Trails.views`, with the `source` page, `clicks` since the visit began, and viewing `ms`."""
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    steps = views.select("person", "visit", "page", source="previous").filter(views["step"])
    return steps.with_columns(
        clicks=row - pl.when(changes("visit")).then(row).forward_fill(),
        ms=pl.Series(viewing_ms(views), nan_to_null=True),
    )


def is_first(*columns: str) -> pl.Expr:
    """Mark the first row for each pair of values in two 32-bit columns."""
    high, low = (pl.col(name).cast(pl.Int64) for name in columns)
    return (high * 2**32 + low).is_first_distinct()


def wilson_lower_bound(count: str, total: str) -> pl.Expr:
    """Return the lower bound of Wilson's 95 % interval for a share."""
    hits, tries = pl.col(count).cast(pl.Float64), pl.col(total).cast(pl.Float64)
    return (hits + _Z**2 / 2 - _Z * (hits * (tries - hits) / tries + _Z**2 / 4).sqrt()) / (tries + _Z**2)
