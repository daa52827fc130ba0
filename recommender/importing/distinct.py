"""Calls a Python function once for each different text in a column."""

import functools
from collections.abc import Callable
from typing import Any

import polars as pl

_REMEMBERED = 100_000
SHORT = 256  # characters; longer texts are not kept from one chunk to the next


def mapped(values: pl.Series, function: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    distinct = values.drop_nulls().unique()
    if distinct.is_empty():
        return pl.repeat(None, len(values), dtype=dtype, eager=True).alias(values.name)
    results = pl.Series([function(value) for value in distinct.to_list()], dtype=dtype)
    return values.replace_strict(distinct, results, default=None, return_dtype=dtype)


def remembering[T](function: Callable[[str], T]) -> Callable[[str], T]:
    """Cache a function's results for short texts."""
    cached = functools.lru_cache(_REMEMBERED)(function)
    return lambda text: cached(text) if len(text) <= SHORT else function(text)
