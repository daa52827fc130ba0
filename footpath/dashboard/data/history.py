"""A site's views at one moment, as tables that Polars queries."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from footpath.dashboard.data.cache import Cache
from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.partition import Partition, Tables, scan
from recommender.store.views.table import EARLIEST, LATEST, LogReader
from recommender.urls import PathPatterns

SMALL_VIEWS = 20_000  # a site with fewer is always shown as it is at that moment


@dataclass(frozen=True, eq=False)
class History:
    partitions: Sequence[Partition]
    directory: Directory
    reader: LogReader  # for the few views whose whole record is needed
    cache: Cache  # shared with earlier histories, back to the last removal of views
    version: int
    removals: tuple[int, ...]

    def tables(self, start: int = EARLIEST, end: int = LATEST) -> Tables[pl.LazyFrame]:
        """Return tables that hold every visit with a view in these times, whole, and perhaps others."""
        within = [one.files for one in self.partitions if one.oldest < end and one.newest >= start]
        return Tables(*map(scan, zip(*within or [self.partitions[-1].files], strict=True)))

    @cached_property
    def size(self) -> int:
        return sum(one.size for one in self.partitions)

    @property
    def is_small(self) -> bool:
        return self.size < SMALL_VIEWS

    @cached_property
    def oldest(self) -> int:
        return min((one.oldest for one in self.partitions if one.oldest < LATEST), default=time.time_ns() // 1000)

    @cached_property
    def newest(self) -> int:
        return max(self.oldest, *(one.newest for one in self.partitions))

    @cached_property
    def pages(self) -> pl.Series:
        """Every page that a view names, in the order of first sight."""
        return pl.concat(one.pages for one in self.partitions).unique(maintain_order=True).cast(pl.String)

    def knows(self, url: str) -> bool:
        """Tell whether a view names this page, by any of its addresses."""
        return self.directory.canonical(url) in self.pages

    def pages_matching(self, pattern: str) -> pl.Series:
        """Return the pages that a path pattern covers by any of their addresses."""

        def match() -> pl.Series:
            covered = PathPatterns([pattern], home_alone=True)
            behind = set(self.directory.pages_behind(covered))
            return self.pages.filter(
                pl.Series([url in behind or url in covered for url in self.pages], dtype=pl.Boolean)
            )

        return self.cached(("matching", pattern), match)

    def cached[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what `make` gives, or gave a short while ago. On a small site it is never out of date."""
        return self.cache.get(key, self.version, make, exact=self.is_small)
