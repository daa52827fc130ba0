"""Applies a Python function to a column, once for each distinct value."""

import functools
from collections.abc import Callable
from typing import Any

import polars as pl

_CACHE_SIZE = 100_000
SHORT = 256  # characters; longer texts are not cached


def mapped(values: pl.Series, function: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    if not values.count():
        return pl.Series(values.name, dtype=dtype).clear(len(values))
    distinct = values.drop_nulls().unique()
    results = pl.Series([function(value) for value in distinct.to_list()], dtype=dtype)
    return values.replace_strict(distinct, results, default=None, return_dtype=dtype)


def cached_if_short[T](function: Callable[[str], T]) -> Callable[[str], T]:
    """Cache a function's results for short texts."""
    cached = functools.lru_cache(_CACHE_SIZE)(function)
    return lambda text: cached(text) if len(text) <= SHORT else function(text)
