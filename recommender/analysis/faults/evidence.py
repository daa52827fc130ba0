"""Prepares the steps that faults are found in, and sets how much evidence a finding needs."""

import polars as pl

from recommender.trails import changes

MIN_VISITORS = 10
_Z = 1.96


def steps_of(views: pl.DataFrame) -> pl.DataFrame:
    """Return the steps of `Trails.views`, with `clicks` since the visit began and `ms`, the time with reloads."""
    row, measured = pl.int_range(pl.len(), dtype=pl.Int32), pl.col("active_ms").is_not_null()

    def with_reloads(amount: pl.Expr) -> pl.Expr:
        return amount.cast(pl.Int64).cum_sum(reverse=True)

    def own(name: str) -> pl.Expr:
        return pl.col(name) - pl.col(name).shift(-1, fill_value=0)

    return (
        views.select(
            "person",
            "visit",
            "page",
            "previous",
            "step",
            ms=with_reloads(pl.col("active_ms").fill_null(0)),
            measured=with_reloads(measured),
        )
        .filter("step")
        .select(
            "person",
            "visit",
            "page",
            "previous",
            clicks=row - pl.when(changes("visit")).then(row).forward_fill(),
            ms=pl.when(own("measured") > 0).then(own("ms")),
        )
    )


def is_first(*columns: str) -> pl.Expr:
    """Mark the first row for each pair of values in two 32-bit columns."""
    high, low = (pl.col(name).cast(pl.Int64) for name in columns)
    return (high * 2**32 + low).is_first_distinct()


def wilson_lower_bound(count: str, total: str) -> pl.Expr:
    """Return the lower bound of Wilson's 95 % interval for a share."""
    hits, tries = pl.col(count).cast(pl.Float64), pl.col(total).cast(pl.Float64)
    return (hits + _Z**2 / 2 - _Z * (hits * (tries - hits) / tries + _Z**2 / 4).sqrt()) / (tries + _Z**2)
