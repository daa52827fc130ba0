"""The visits that dates and filters choose, as lazy tables. Every figure is a query on one of them."""

from functools import cached_property

import numpy as np
import polars as pl

from footpath.dashboard.data.history import History


class Selection:
    """`passes` marks the rows of the visits that pass the filters. See `Tables` for the columns."""

    def __init__(self, history: History, start: int, end: int, passes: pl.Expr | None = None) -> None:
        self.history = history
        self.start, self.end = start, end
        self.tables = history.tables(start, end)
        self.passes = pl.lit(True) if passes is None else passes
        self._is_all_time = start <= history.oldest and history.newest < end
        self.in_dates = pl.lit(True) if self._is_all_time else pl.col("time").is_between(start, end - 1)

    @cached_property
    def is_chosen(self) -> pl.Expr:
        """Marks the visits that pass the filters and have a view in the dates, and all of their views."""
        if self._is_all_time:
            return self.passes
        began = pl.col("began")
        carried_over = of_visits(self.tables.views.filter(self.in_dates, began < self.start))
        return self.passes & (began.is_between(self.start, self.end - 1) | carried_over)

    @property
    def visits(self) -> pl.LazyFrame:
        return self.tables.visits.filter(self.is_chosen, pl.col("views") > 0)

    @property
    def views(self) -> pl.LazyFrame:
        return self.tables.views.filter(self.passes, self.in_dates)

    @property
    def actions(self) -> pl.LazyFrame:
        return self.tables.actions.filter(self.passes, self.in_dates)

    @property
    def failures(self) -> pl.LazyFrame:
        return self.tables.failures.filter(self.passes, self.in_dates)

    @property
    def impressions(self) -> pl.LazyFrame:
        return self.tables.impressions.filter(self.passes, self.in_dates)

    @cached_property
    def size(self) -> int:
        """The number of views."""
        return count(self.views)

    @property
    def visitors(self) -> int:
        return count(self.visits.select("visitor").unique())

    def number(self, column: str) -> pl.Expr:
        """Number a column's pages by their place in `History.pages`, for the code that works on arrays."""
        pages = self.history.pages
        return lookup(column, pages, pl.int_range(len(pages), dtype=pl.Int32, eager=True)).alias(column)


def count(rows: pl.LazyFrame) -> int:
    found: int = rows.select(pl.len()).collect().item()
    return found


def fetch(rows: pl.LazyFrame) -> pl.DataFrame:
    """Run a query whose result is small, and give its categories as text."""
    return rows.collect().cast({pl.Categorical: pl.String})


def lookup(column: str, keys: pl.Series, values: pl.Series) -> pl.Expr:
    """Give each row the value for its visit or category, or null.

    Both are small numbers, so an array serves. A join takes four times as long, and a long `is_in` far longer.
    """
    codes = keys.cast(pl.Categorical if keys.dtype == pl.String else keys.dtype).to_physical().to_numpy()
    places = np.full(int(codes.max(initial=0)) + 2, len(values), np.uint32)
    places[codes] = np.arange(len(values), dtype=np.uint32)
    table = values.extend_constant(None, 1).gather(places)
    return pl.lit(table).gather(pl.col(column).to_physical().clip(upper_bound=len(places) - 1))


def among(column: str, keys: pl.Series) -> pl.Expr:
    return lookup(column, keys, keys.is_not_null()).is_not_null()


def of_visits(rows: pl.LazyFrame) -> pl.Expr:
    """Mark, in any table, the visits that these rows belong to."""
    return among("visit", rows.select("visit").collect()["visit"])
