"""Exports views as JSON Lines. docs/storage.md describes the fields."""

from typing import BinaryIO

import polars as pl

_ROWS_AT_ONCE = 50_000


def write_export(views: pl.DataFrame, site: str, out: BinaryIO) -> None:
    for part in views.iter_slices(_ROWS_AT_ONCE):
        # When a view was stored is a fact about this store, not about the view.
        rows = part.drop("stored").with_columns(
            pl.col("view").bin.encode("hex"),
            visitor=pl.Series([f"{visitor:016x}" for visitor in part["visitor"]]),
            time=pl.col("time").cast(pl.Datetime("us")).dt.strftime("%Y-%m-%dT%H:%M:%S%.6fZ"),
            site=pl.lit(site),
        )
        out.write(rows.write_ndjson().encode())
