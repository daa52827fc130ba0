"""A table of numbers that is kept in as few bytes as its values need."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_NARROWER = {2**8: pl.UInt8, 2**16: pl.UInt16, 2**32: pl.UInt32}


class Packed:
    """Columns come back with the types that they were given with."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.height = table.height
        self._types = table.schema
        self._columns = {column.name: _narrowed(column) for column in table}

    def __getitem__(self, name: str) -> pl.Series:
        return self.column(name)

    def column(self, name: str, rows: pl.Series | None = None) -> pl.Series:
        """Return a column, or the `rows` of it that a mask or a list of places chooses."""
        column = self._columns[name]
        if len(column) < self.height:
            length = self.height if rows is None else int(rows.sum()) if rows.dtype == pl.Boolean else len(rows)
            return column.cast(self._types[name]).new_from_index(0, length)
        if rows is not None:
            column = column.filter(rows) if rows.dtype == pl.Boolean else column.gather(rows)
        return column.cast(self._types[name])

    def array(self, name: str) -> NDArray[Any]:
        """Return a column that has no nulls, uncopied. It may be of a narrow type, so widen it before arithmetic."""
        return np.broadcast_to(self._columns[name].to_numpy(), self.height)

    def select(self, *names: str, rows: pl.Series | None = None) -> pl.DataFrame:
        return pl.DataFrame([self.column(name, rows) for name in names])


def _narrowed(column: pl.Series) -> pl.Series:
    low, high = column.min(), column.max()
    if len(column) and (low is None or (low == high and not column.has_nulls())):
        return pl.Series(column.name, [low], column.dtype)
    if column.dtype.is_integer() and isinstance(low, int) and isinstance(high, int) and low >= 0:
        column = column.cast(next((kind for limit, kind in _NARROWER.items() if high < limit), column.dtype))
    return column.rechunk()
