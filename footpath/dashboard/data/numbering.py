"""Gives each distinct row a number for good, so that views hold numbers and each text is kept once."""

from collections.abc import Callable, Mapping

import polars as pl

_MAX_CHUNKS = 50


class Numbering:
    """A row's number is its place in `table`, which only grows. `describe` may add columns to new rows."""

    def __init__(
        self,
        schema: Mapping[str, type[pl.DataType]],
        describe: Callable[[pl.DataFrame], pl.DataFrame] = lambda new: new,
    ) -> None:
        self._keys = list(schema)
        self._describe = describe
        self.table = describe(pl.DataFrame(schema=schema))

    def of_rows(self, rows: pl.DataFrame) -> pl.Series:
        rows = rows.select(self._keys)
        distinct = rows.unique(maintain_order=True)
        numbered = self.table.select(self._keys).with_row_index("number")
        known = numbered.join(distinct, self._keys, "semi", nulls_equal=True)
        new = distinct.join(known, self._keys, "anti", nulls_equal=True, maintain_order="left")
        if new.height:
            # Through lists, since a selection of strings keeps all of its source's text in memory.
            new = pl.DataFrame(new.to_dict(as_series=False), new.schema)
            known = pl.concat([known, new.with_row_index("number", self.table.height)])
            self.table = pl.concat([self.table, self._describe(new)], rechunk=self.table.n_chunks() > _MAX_CHUNKS)
        return rows.join(known, self._keys, "left", nulls_equal=True, maintain_order="left")["number"]

    def of_values(self, values: pl.Series) -> pl.Series:
        """Number the values of the one key. Null stays null."""
        distinct = values.drop_nulls().unique(maintain_order=True)
        numbers = self.of_rows(distinct.to_frame(self._keys[0]))
        return renumbered(values, distinct, numbers)


def renumbered(values: pl.Series, old: pl.Series, new: pl.Series) -> pl.Series:
    """Replace each of `old` by its counterpart in `new`, and anything else by null."""
    pairs = pl.DataFrame({"old": old, "new": new})
    return values.to_frame("old").join(pairs, "old", "left", maintain_order="left")["new"]
