"""The visits that dates and filters choose, as lazy tables. Every figure is a query on one of them."""

from collections.abc import Callable
from functools import cached_property

import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.partition import Tables

type VisitFilter = Callable[[Tables[pl.LazyFrame]], pl.LazyFrame]  # gives the `visits` that pass


class Selection:
    """See `Tables` for the columns."""

    def __init__(self, history: History, start: int, end: int, passing: VisitFilter | None = None) -> None:
        self.history = history
        self.start, self.end = start, end
        self.tables = history.tables(start, end)
        self.in_dates = pl.col("time").is_between(start, end, closed="left")
        self._passing = passing

    @cached_property
    def _passed(self) -> pl.DataFrame | None:
        return self._passing(self.tables).select("visit").collect() if self._passing else None

    @cached_property
    def _visit_in_dates(self) -> pl.Expr:
        began = pl.col("began")
        carried_over = self.tables.views.filter(self.in_dates, began < self.start).select("visit").unique().collect()
        return began.is_between(self.start, self.end, closed="left") | pl.col("visit").is_in(
            carried_over["visit"].implode()
        )

    def filtered(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Keep the rows of the visits that pass the filters, in any order."""
        return rows if self._passed is None else rows.join(self._passed.lazy(), "visit", "semi")

    def of_visits(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Keep the rows of the chosen visits, even those outside the dates. They must have `began`."""
        return self.filtered(rows.filter(self._visit_in_dates))

    @property
    def visits(self) -> pl.LazyFrame:
        """The visits that pass the filters and have a view in the dates."""
        return self.of_visits(self.tables.visits.filter(pl.col("views") > 0))

    @property
    def views(self) -> pl.LazyFrame:
        return self.filtered(self.tables.views.filter(self.in_dates))

    @property
    def actions(self) -> pl.LazyFrame:
        return self.filtered(self.tables.actions.filter(self.in_dates))

    @property
    def failures(self) -> pl.LazyFrame:
        return self.filtered(self.tables.failures.filter(self.in_dates))

    @cached_property
    def size(self) -> int:
        """The number of views."""
        return count(self.views)

    @property
    def visitors(self) -> int:
        return count(self.visits.select("visitor").unique())


def count(rows: pl.LazyFrame) -> int:
    found: int = rows.select(pl.len()).collect().item()
    return found


def fetch(rows: pl.LazyFrame) -> pl.DataFrame:
    """Run a query whose result is small, and give its categories as text."""
    return rows.collect().cast({pl.Categorical: pl.String})
