"""Keeps the periods of a site's history, and makes anew only those in which views have changed."""

from concurrent.futures import CancelledError
from itertools import pairwise

import polars as pl

from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.history import SMALL_VIEWS, History, Results
from footpath.dashboard.data.legend import Numberer
from footpath.dashboard.data.period import COLUMNS, SECOND, Period, make_period
from recommender.store.views.table import EARLIEST, LATEST, LogReader
from recommender.store.views.timeline import latest_believable

PERIOD_VIEWS = 160_000  # only so many are ever in memory in their full form
_HOUR = 3600 * SECOND
_LIVE = 3 * _HOUR  # the newest views are a period of their own, which is cheap to make again
_MOST_SHORT = 24  # periods in a row, before they are made into one


class Loader:
    def __init__(self, reader: LogReader, directory: Directory, interest_margin: float) -> None:
        self.abandoned = False  # a load that is under way then ends with CancelledError
        self._reader = reader
        self._margin = interest_margin
        self._numberer = Numberer(directory)
        self._results = Results()
        self._periods: list[Period] = []
        self._serial = 0
        self._clock_is_behind = False

    def load(self, changed: tuple[int, int] | None, directory: Directory) -> History:
        """Return the history, given the span of time in which views have changed since the last call."""
        if directory is not self._numberer.directory and not self._numberer.agrees_with(directory):
            self._numberer, self._results, self._periods = Numberer(directory), Results(), []
        self._numberer.directory = directory
        if not self._periods:
            changed = EARLIEST, LATEST
        if changed:
            self._periods = self._renewed(*changed)
        self._serial += 1
        return History(self._periods, self._numberer.names(), directory, self._reader, self._results, self._serial)

    def _renewed(self, start: int, end: int) -> list[Period]:
        horizon = latest_believable()
        if end > horizon and (behind := self._is_mostly_after(horizon)) != self._clock_is_behind:
            self._clock_is_behind, start, end = behind, EARLIEST, LATEST
        horizon = LATEST if self._clock_is_behind else horizon
        made = [period for period in self._periods if period.end <= start]
        later = [period for period in self._periods if period.start >= end]
        if len(made) > _MOST_SHORT and all(one.views.height < PERIOD_VIEWS / 4 for one in made[-_MOST_SHORT:]):
            del made[-_MOST_SHORT:]

        def make(start: int, end: int) -> Period:
            if self.abandoned:
                raise CancelledError
            rows = self._reader.between(start, end, COLUMNS).filter(pl.col("time") < horizon)
            return make_period(start, end, rows, made, self._numberer, self._margin)

        start, end = made[-1].end if made else EARLIEST, later[0].start if later else LATEST
        for first, last in pairwise([start, *sorted(cut for cut in self._cuts() if start < cut < end), end]):
            made += [make(first, last)]
        handed_on = {period.end: period.unfinished for period in self._periods}
        for period in later:
            made.append(period if made[-1].unfinished == handed_on[period.start] else make(period.start, period.end))
        return made

    def _cuts(self) -> set[int]:
        cuts = {start for start, _ in self._reader.periods(PERIOD_VIEWS)}
        if self._reader.start_of_newest(SMALL_VIEWS) > EARLIEST:
            cuts.add((self._reader.start_of_newest(0) - _LIVE) // _HOUR * _HOUR)
        return cuts

    def _is_mostly_after(self, horizon: int) -> bool:
        """Views that a wrong clock dated in the future are left out, unless they are most. Then our clock is wrong."""
        future = self._reader.between(horizon, LATEST, ["time"]).height
        past = (self._reader.between(a, min(b, horizon), ["time"]).height for a, b in self._reader.periods())
        return future > 0 and future > sum(past)
