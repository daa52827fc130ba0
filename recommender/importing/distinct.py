"""Works with the values that repeat in a column: a Python function is called once for each."""

import functools
from collections.abc import Callable
from typing import Any

import polars as pl

_REMEMBERED = 100_000
SHORT = 256  # characters; longer texts are not kept from one chunk to the next


def mapped(values: pl.Series, function: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    if not values.count():
        return pl.Series(values.name, dtype=dtype).clear(len(values))
    distinct = values.drop_nulls().unique()
    results = pl.Series([function(value) for value in distinct.to_list()], dtype=dtype)
    return values.replace_strict(distinct, results, default=None, return_dtype=dtype)


def repeats(rows: pl.DataFrame) -> pl.Series:
    """Count for each row the earlier rows that equal it."""
    counts = pl.zeros(rows.height, pl.Int64, eager=True)
    if len(places := rows.hash_rows().is_duplicated().arg_true()):
        counts.scatter(places, rows[places].select(pl.int_range(pl.len()).over(rows.columns)).to_series())
    return counts


def remembering[T](function: Callable[[str], T]) -> Callable[[str], T]:
    """Cache a function's results for short texts."""
    cached = functools.lru_cache(_REMEMBERED)(function)
    return lambda text: cached(text) if len(text) <= SHORT else function(text)
