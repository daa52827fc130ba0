"""A site's views at one moment, and the results that were worked out from them."""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl
from cachetools import LRUCache

from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.legend import Legend
from footpath.dashboard.data.period import Period
from recommender.analysis.chances import AbsorbingChain
from recommender.arrays import Flags
from recommender.store.views.table import LogReader
from recommender.urls import PathPatterns

SMALL_VIEWS = 20_000  # a site with fewer is always shown as it is at that moment
_REST, _LONGEST_REST_SECONDS = 75, 60
_KEPT_BYTES, _LEAST_BYTES = 48_000_000, 1_000_000


def rest_after(processor_seconds: float) -> float:
    """Return for how many seconds a piece of work is not repeated, so that it takes a small share of the time."""
    return min(_REST * processor_seconds, _LONGEST_REST_SECONDS)


class _Kept(NamedTuple):
    value: Any
    serial: int
    good_until: float


class Results:
    """Results that outlast the history that they came from, for a while. A removal of views ends them all."""

    def __init__(self) -> None:
        self._kept: LRUCache[Hashable, _Kept] = LRUCache(_KEPT_BYTES, lambda kept: _LEAST_BYTES + _size(kept.value))
        self._lock = threading.RLock()  # one at a time, or each request would add its own peak of memory

    def get[T](self, key: Hashable, history: "History", make: Callable[[], T]) -> T:
        with self._lock:
            kept = self._kept.get(key)
            if kept is None or (kept.serial < history.serial and (history.is_small or time.time() > kept.good_until)):
                began = time.process_time()
                kept = _Kept(make(), history.serial, time.time() + rest_after(time.process_time() - began))
                with contextlib.suppress(ValueError):  # too large to keep
                    self._kept[key] = kept
            value: T = kept.value
            return value


def _size(value: object) -> float:
    if isinstance(value, pl.DataFrame):
        return value.estimated_size()
    if isinstance(value, AbsorbingChain):
        return value.size
    if isinstance(value, dict):
        value = tuple(value.values())
    return sum(map(_size, value)) if isinstance(value, tuple) else 0


@dataclass(frozen=True, eq=False)
class History:
    periods: Sequence[Period]
    names: Legend
    directory: Directory
    reader: LogReader  # for the few views whose whole record is needed
    results: Results
    serial: int

    @cached_property
    def size(self) -> int:
        return sum(period.views.height for period in self.periods)

    @property
    def is_small(self) -> bool:
        return self.size < SMALL_VIEWS

    @cached_property
    def _ends(self) -> tuple[int, int]:
        times = [at for one in self.periods if one.oldest <= one.newest for at in (one.oldest, one.newest)]
        return (min(times), max(times)) if times else (time.time_ns() // 1000,) * 2

    @property
    def oldest(self) -> int:
        return self._ends[0]

    @property
    def newest(self) -> int:
        return self._ends[1]

    def page(self, url: str) -> int | None:
        """Return the number of a page by any of its names, if it is in a view."""
        return self.names.pages["url"].index_of(self.directory.canonical(url))

    def pages_matching(self, pattern: str) -> Flags:
        """Mark the pages that a path pattern covers by any of their names. `/` is the home page alone."""
        urls, covered = self.names.pages["url"], PathPatterns([pattern], home_alone=True)
        found = self.names.matches.of(("page", pattern), urls, covered)
        if behind := self.directory.pages_behind(covered):
            return found | urls.is_in(behind).to_numpy()
        return found

    def kept[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what `make` gives, or gave a short while ago. On a small site it is never out of date."""
        return self.results.get(key, self, make)
