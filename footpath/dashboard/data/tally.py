"""Adds up values by a number, such as a page's, over many portions. It is several times as fast as grouping tables."""

from collections import defaultdict

import numpy as np
import polars as pl

from recommender.arrays import Ints


class Tally:
    def __init__(self, size: int) -> None:
        self._size = size
        self._sums: dict[str, Ints] = defaultdict(lambda: np.zeros(size, np.int64))

    def __getitem__(self, name: str) -> Ints:
        return self._sums[name]

    def count(self, name: str, numbers: Ints) -> None:
        if self._size <= len(numbers):
            self._sums[name] += np.bincount(numbers, minlength=self._size)
        else:
            np.add.at(self._sums[name], numbers, 1)

    def add(self, name: str, numbers: Ints, values: pl.Series) -> None:
        """Add the known values, and count them as `<name>_count`, which `mean` divides by."""
        if values.has_nulls():
            numbers, values = pl.Series(numbers).filter(values.is_not_null()).to_numpy(), values.drop_nulls()
        self.count(f"{name}_count", numbers)
        np.add.at(self._sums[name], numbers, values.cast(pl.Int64).to_numpy())

    def table(self, number: str, counted: str | None = None) -> pl.DataFrame:
        """Return a row for each number, or for each of which some were `counted`."""
        rows = np.flatnonzero(self._sums[counted]) if counted else np.arange(self._size)
        return pl.DataFrame({number: rows.astype(np.uint32), **{name: sums[rows] for name, sums in self._sums.items()}})


def mean(name: str, unit: float = 1) -> pl.Expr:
    """The mean of the known values. It is null if there is none."""
    return pl.when(pl.col(f"{name}_count") > 0).then(pl.col(name) / pl.col(f"{name}_count") / unit).alias(name)
