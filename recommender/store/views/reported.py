"""Merges the tracker's reports into views."""

from collections.abc import Callable, Sequence

import polars as pl

from recommender.store.views.columns import SCHEMA, oldest_first
from recommender.view import FIELDS, View


def _first_at_highest(column: pl.Expr, measure: pl.Expr) -> pl.Expr:
    # Of equal values, `arg_max` gives the first or the last, depending on whether Polars knows them to be sorted.
    return column.get((measure.cast(pl.Int64) * 2**32 - pl.col("index")).arg_max())


_MERGES: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "first": lambda column: column.first(),
    "highest": lambda column: column.max(),
    "longest": lambda column: _first_at_highest(column, column.list.len()),
    "with the visitor": lambda column: _first_at_highest(column, pl.col("remembered")),
}
MERGED_BY = ("view", "time", "stored", "remembered")  # the columns that merging needs


def table_of(reports: Sequence[View]) -> pl.DataFrame:
    return pl.DataFrame({name: [getattr(report, name) for report in reports] for name in SCHEMA}, SCHEMA)


def merge(reports: pl.DataFrame) -> pl.DataFrame:
    """Merge the reports of each view, so that a repeat or a late copy changes nothing.

    Totals only grow, and all else is as first reported. The visitor may change once: to a remembered one.
    """
    return merge_all([reports])


def merge_all(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Merge several tables of reports. It empties `parts`, so that a large log is in memory once."""
    ids = pl.concat([part["view"] for part in parts])
    repeated = ids.is_duplicated()
    if not repeated.any():
        return oldest_first(parts, ties="view")
    again, at = [], 0
    for number, part in enumerate(parts):
        mask, at = repeated.slice(at, part.height), at + part.height
        again.append(part.filter(mask))
        parts[number] = part.filter(~mask)
    columns = parts[0].columns
    rules = [_MERGES[field.rule.merge](pl.col(field.name)) for field in FIELDS[1:] if field.name in columns]
    merged = pl.concat(again).sort("stored").with_row_index().group_by("view").agg(rules)
    parts.append(merged.select(columns))
    return oldest_first(parts, ties="view")
