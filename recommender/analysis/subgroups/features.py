"""Turns each feature of the trails into a few categories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from recommender.analysis import topics
from recommender.analysis.source import TrailSet
from recommender.arrays import Ints
from recommender.errors import FootpathError

MAX_VALUES = 20
MAX_FEATURES = 30
_BANDS = 4
_UNKNOWN = "(unknown)"


class Feature(NamedTuple):
    name: str
    values: list[str]
    codes: Ints  # for each trail, an index in `values`


def features_of(trails: TrailSet, names: Sequence[str] = ()) -> list[Feature]:
    """Return the named features, or all. Trails with no table of features still have `entry`, where they begin."""
    columns = {} if trails.features is None else {column.name: column for column in trails.features}
    if not columns or ("entry" in names and "entry" not in columns):
        entries = pl.Series("entry", topics.entries(trails.names), pl.String)
        columns["entry"] = entries.gather(trails.states[trails.starts[:-1]])
    if unknown := [name for name in names if name not in columns]:
        raise FootpathError(f"There is no feature {unknown[0]!r}. Choose among: {', '.join(columns)}.")
    chosen = [column for name, column in columns.items() if name in names or not names]
    if len(chosen) > MAX_FEATURES:
        raise FootpathError(f"There are {len(chosen)} features. Choose at most {MAX_FEATURES} with --feature.")
    return [_feature(column) for column in chosen]


def _feature(column: pl.Series) -> Feature:
    labels = _labels(column).fill_null(_UNKNOWN).rename("label")
    counts = labels.value_counts().sort("count", "label", descending=[True, False])
    # A value that few trails have, such as an id, makes no subgroup, and a model would only learn it by heart.
    values = sorted(counts.filter(pl.col("count") >= 5)["label"].head(MAX_VALUES))
    codes = labels.replace_strict(values, range(len(values)), default=len(values), return_dtype=pl.Int32).to_numpy()
    return Feature(column.name, [*values, topics.OTHER] if (codes == len(values)).any() else values, codes)


def _labels(column: pl.Series) -> pl.Series:
    if not column.dtype.is_numeric():
        is_text = column.dtype == pl.String
        return column if is_text else pl.Series([v if v is None else str(v) for v in column.to_list()], dtype=pl.String)
    column = column.fill_nan(None) if column.dtype.is_float() else column
    known = column.drop_nulls().to_numpy()
    if column.name.casefold() == "hour" and np.isin(known, range(24)).all():
        return (column // 6).cast(pl.Int8).replace_strict(range(4), ["00-06", "06-12", "12-18", "18-24"], default=None)
    if column.n_unique() <= MAX_VALUES:
        return column.cast(pl.String)
    # Where most trails share one value, it still gets a band of its own.
    tops = np.unique(np.quantile(known, np.arange(1, _BANDS + 1) / _BANDS, method="lower"))
    bottoms = [known.min(), *(known[known > top].min() for top in tops[:-1])]
    names = [f"{low}" if low == high else f"{low} to {high}" for low, high in zip(bottoms, tops, strict=True)]
    bands = np.searchsorted(tops, column.fill_null(known[0]).to_numpy())
    return pl.Series(names).gather(bands).set(column.is_null(), None)
