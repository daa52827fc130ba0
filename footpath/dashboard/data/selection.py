"""The visits that dates and filters choose. Work goes period by period, so little is unpacked at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from footpath.dashboard.data.filters import VisitTest
from footpath.dashboard.data.history import History
from footpath.dashboard.data.period import SECOND, Period
from recommender.arrays import Flags, Ints

_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Portion:
    """The chosen part of one period. A mask of None chooses all."""

    period: Period
    admitted: Flags  # the visits that pass the filters
    chosen: Flags  # those of them with a view in the dates
    rows: pl.Series | None  # their views in the dates
    is_cut: bool  # the dates may hold only a part of a visit

    def views(self, *columns: str, of: Flags | None = None) -> pl.DataFrame:
        """Return the chosen views, or all those of the visits that `of` marks.

        Besides the period's columns there are `person` and `in_dates`.
        """
        rows = self.rows if of is None else pl.Series(self.period.per_view(of))
        return pl.DataFrame([self._column(name, rows) for name in columns])

    def _column(self, name: str, rows: pl.Series | None) -> pl.Series:
        period = self.period
        if name == "person":
            column = pl.Series(period.per_view(period.visits["person"].to_numpy()))
        elif name == "in_dates":
            column = pl.repeat(True, period.views.height, eager=True) if self.rows is None else self.rows
        else:
            return period.views.column(name, rows)
        return (column if rows is None else column.filter(rows) if rows.dtype == pl.Boolean else column[rows]).alias(
            name
        )

    def where(self, wanted: Flags | pl.Series) -> "Portion":
        """Narrow the chosen views down to those that a mask over the period's views marks."""
        wanted = pl.Series(wanted).fill_null(False)
        return replace(self, rows=wanted if self.rows is None else self.rows & wanted)

    def on_page(self, page: int | None, column: str = "page") -> "Portion":
        return self if page is None else self.where(self.period.views[column] == page)

    def visits(self, *columns: str) -> pl.DataFrame:
        return self.period.visits.select(*columns, rows=pl.Series(self.chosen))

    def actions(self, wanted: Flags, *columns: str) -> pl.DataFrame:
        """Return the `wanted` actions of the chosen views: `action`, and these columns of its view."""
        actions = self.period.actions
        done = wanted.take(actions.array("action"))
        if self.rows is not None:
            done &= self.rows.to_numpy().take(actions.array("row"))
        row, action = actions.select("row", "action", rows=pl.Series(done))
        return pl.DataFrame([action, *(self._column(name, row) for name in columns)])

    @property
    def size(self) -> int:
        return self.period.views.height if self.rows is None else int(self.rows.sum())


class Selection:
    def __init__(self, history: History, start: int, end: int, test: VisitTest | None = None) -> None:
        self.history = history
        self.start, self.end = start, end
        self._test = test

    @cached_property
    def portions(self) -> Sequence[Portion]:
        """There is always one, so that what is made from them has its columns."""
        periods = self.history.periods
        within = [period for period in periods if period.oldest < self.end and period.newest >= self.start]
        return [self._portion(period) for period in within or periods[-1:]]

    def _portion(self, period: Period) -> Portion:
        admitted = self._test.visits(period) if self._test else np.ones(period.visits.height, bool)
        rows = pl.Series(period.per_view(admitted)) if self._test else None
        if self.start <= period.oldest and period.newest < self.end:
            return Portion(period, admitted, admitted & (period.visits.array("views") > 0), rows, False)
        in_dates = period.views["second"].is_between(self.start // SECOND, (self.end - 1) // SECOND)
        rows, chosen = in_dates if rows is None else rows & in_dates, np.zeros(period.visits.height, bool)
        chosen[period.views.column("visit", rows).to_numpy()] = True
        return Portion(period, admitted, chosen, rows, True)

    @cached_property
    def size(self) -> int:
        """The number of views."""
        return sum(portion.size for portion in self.portions)

    def summed(self, count: Callable[[Portion], pl.DataFrame], *by: str) -> pl.DataFrame:
        """Add up what each portion counts, for each value of the columns `by`."""
        sums = pl.exclude(by).cast(pl.Int64).sum()

        def added(counts: list[pl.DataFrame]) -> pl.DataFrame:
            rows = pl.concat(counts, how="vertical_relaxed")
            return rows.group_by(by).agg(sums) if by else rows.select(sums)

        counts: list[pl.DataFrame] = []
        for portion in self.portions:
            if sum(one.height for one in counts[1:]) > _AT_ONCE:
                counts = [added(counts)]
            counts.append(count(portion))
        return added(counts)

    def visitors(self, pairs: Iterable[tuple[Ints, Ints]], groups: int) -> Ints:
        """Count the different people in each group, given groups' numbers and people, at most one for each view."""
        # Sorting in one buffer takes a fraction of the memory of a hash table.
        keys, filled = np.empty(sum(portion.period.views.height for portion in self.portions), np.int64), 0
        for group, person in pairs:
            keys[filled : filled + len(group)] = group.astype(np.int64) << 32 | person
            filled += len(group)
        keys[:filled].sort()
        counts, last = np.zeros(groups, np.int64), -1
        for start in range(0, filled, _AT_ONCE):
            part = keys[start : min(start + _AT_ONCE, filled)]
            counts += np.bincount(part[np.diff(part, prepend=last) != 0] >> 32, minlength=groups)
            last = int(part[-1])
        return counts

    def people(self, visits: Iterable[Flags] | None = None) -> int:
        """Count the visitors, or those who made these visits of each portion."""
        seen = np.zeros(self.history.names.people.height, bool)
        for portion, chosen in zip(self.portions, visits or (portion.chosen for portion in self.portions), strict=True):
            seen[portion.period.visits.column("person", pl.Series(chosen)).to_numpy()] = True
        return int(seen.sum())

    def failures(self) -> Iterator[pl.DataFrame]:
        """Yield the error pages that the chosen visits met in the dates. See `Period`."""
        for portion in self.portions:
            failed = portion.period.failures.select(*_OF_FAILURES)
            in_dates = pl.col("time").is_between(self.start, self.end, closed="left")
            failed = failed.with_columns(person=portion.period.visits["person"].gather(failed["visit"]))
            yield failed.filter(in_dates, pl.Series(portion.admitted).gather(failed["visit"]))


_OF_FAILURES = ("visit", "time", "status", "back", "page", "source", "link", "traits", "shown")
