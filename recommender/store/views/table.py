"""The view log as tables with one row for each view, oldest first. Times are in microseconds since 1970."""

import io
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from recommender.arrays import Ints
from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views.blocks import Block, Kind
from recommender.store.views.columns import SCHEMA, completed, latest_believable, oldest_first, unpacked
from recommender.store.views.estimates import ESTIMATED_FROM, with_estimates
from recommender.store.views.reported import MERGED_BY, merge_all
from recommender.store.views.shard import Shard
from recommender.view import DAY_US, HOUR_US, IGNORED

EARLIEST, LATEST = -(2**62), 2**62
IMPORTED = "imported"  # a column that is read only on request: whether a view is from a log or a table
PERIOD_ROWS = 400_000  # fewer save little memory, since each shard's block is read whole
# Read on both sides of a period: the reports of one view differ a little in time, and estimates need the visit.
_MARGIN = 2 * HOUR_US
# A report's age is cut to a day, so one from a tab that was open for longer lies far from the others of its view.
_LATE = pl.col("stored") - pl.col("time") >= DAY_US
_LONGEST_TAB = 30 * DAY_US
_MARKS = 100  # for each block


class _BlockGoneError(Exception):
    """A block was replaced after it was listed."""


class _Summary(NamedTuple):
    rows: int
    marks: Ints  # times, each of which stands for an equal share of the rows
    late: pl.DataFrame
    hours: pl.DataFrame  # see `_hourly`


class LogReader:
    """Reads any period of a site's log, as it was at the last `refresh`. It keeps only the unsealed reports."""

    def __init__(self, site: SiteStore, *, for_models: bool = False) -> None:
        """With `for_models`, the views that are kept out of the models are neither counted nor read."""
        self._counts = pl.col("crowd") != IGNORED if for_models else pl.lit(True)
        self._counted_by = {"crowd"} if for_models else set()
        self.arrivals = 0  # about how many rows have come since the first refresh
        self._site = site
        self._shards = [Shard(number) for number in range(SHARDS)]
        self._has_changed = True
        self._summaries: dict[Block, _Summary] = {}
        self._began: dict[bytes, int] = {}  # of views with a late report
        self._lock = threading.Lock()

    @property
    def removals(self) -> tuple[int, ...]:
        """How many removals of views the reader reflects, in each shard."""
        return tuple(shard.removals for shard in self._shards)

    def refresh(self) -> bool:
        """Look at the log again, and tell whether views may have come, changed or gone."""
        self._look()
        with self._lock:
            changed, self._has_changed = self._has_changed, False
        return changed

    def marks(self) -> tuple[Ints, Ints]:
        """Return a summary of the log: times in rising order, and about how many views each stands for."""
        return self._retried(lambda shards: self._marks(shards, EARLIEST))

    def periods(self, rows: int = PERIOD_ROWS) -> list[tuple[int, int]]:
        """Cut all of time into periods of about so many views, oldest first."""
        return list(pairwise([EARLIEST, *cuts(*self.marks(), rows), LATEST]))

    def start_of_newest(self, rows: int) -> int:
        """Return the time from which on there are about so many views. Older blocks are not read."""
        horizon = latest_believable()

        def find(shards: Sequence[Shard]) -> int:
            surely, found = EARLIEST, 0
            for block in sorted(_blocks(shards), key=lambda block: -block.first):
                if block.last < horizon and (found := found + self._summary(block).rows) > rows:
                    surely = block.first
                    break
            times, counts = self._marks(shards, surely)
            return _reaching(times, counts * (times < horizon), rows)

        return self._retried(find)

    def between(self, start: int = EARLIEST, end: int = LATEST, columns: Collection[str] | None = None) -> pl.DataFrame:
        """Return the views that began at `start` or later, and before `end`."""
        wanted = SCHEMA.names() if columns is None else list(columns)
        needed = {*wanted, *self._counted_by}
        return self._retried(lambda shards: self._between(shards, start, end, needed)).select(wanted)

    def checksums(self, periods: Sequence[tuple[int, int]]) -> list[int]:
        """Return a number for each period, which changes if a view of it comes, changes or goes."""
        return self._retried(lambda shards: self._checksums(shards, periods))

    def with_checksum(self, start: int, end: int, columns: Collection[str]) -> tuple[pl.DataFrame, int]:
        """Return the views of `between` and their checksum, both from one state of the log."""

        def read(shards: Sequence[Shard]) -> tuple[pl.DataFrame, int]:
            [checksum] = self._checksums(shards, [(start, end)])
            return self._between(shards, start, end, columns).select(columns), checksum

        return self._retried(read)

    def reported(self, columns: Collection[str]) -> pl.DataFrame:
        """Return all the views that the tracker reported."""
        needed = {*columns, *MERGED_BY, *self._counted_by}
        return self._retried(lambda shards: self._reported(shards, EARLIEST, LATEST, needed)).select(columns)

    def _look(self) -> None:
        with self._lock:
            for number, before in enumerate(self._shards):
                now = self._shards[number] = before.renewed(self._site)
                if now.reports is before.reports and (now.blocks, now.removals) == (before.blocks, before.removals):
                    continue
                arrived = now.reports.slice(before.reports.height if now.first == before.first else 0)
                count = (arrived.filter(self._counts) if arrived.height else arrived).height
                new, gone = set(now.blocks) - set(before.blocks), set(before.blocks) - set(now.blocks)
                self._has_changed |= bool(count or new or gone or now.removals != before.removals)
                self.arrivals += count + sum(block.rows for block in new if block.kind != "reports")
                for block in gone:
                    self._summaries.pop(block, None)

    def _retried[T](self, read: Callable[[Sequence[Shard]], T]) -> T:
        while True:
            try:
                return read(list(self._shards))
            except _BlockGoneError:
                self._look()

    def _load(self, block: Block, columns: Collection[str], *where: pl.Expr) -> pl.DataFrame:
        for _, views in unpacked(self._site, [block], columns, *where):
            return views
        raise _BlockGoneError

    def _summary(self, block: Block) -> _Summary:
        if (found := self._summaries.get(block)) is None:
            rows = self._load(block, ("time", "stored", *self._counted_by)).filter(self._counts)
            late = pl.DataFrame(schema=SCHEMA)
            if block.kind == "reports" and rows.select(_LATE.any()).item():
                # Through plain rows, since a filtered table would keep all the block's text in memory.
                late = pl.DataFrame(self._load(block, SCHEMA).filter(_LATE).rows(), SCHEMA, orient="row")
            marks = np.sort(rows["time"].to_numpy())[:: -(-block.rows // _MARKS)].copy()
            found = self._summaries[block] = _Summary(rows.height, marks, late, _hourly(rows))
        return found

    def _checksums(self, shards: Sequence[Shard], periods: Sequence[tuple[int, int]]) -> list[int]:
        first, last = min(periods, default=(0, 0))[0] - _MARGIN, max(periods, default=(0, 0))[1] + _MARGIN
        near = (block for block in _blocks(shards) if block.first < last + HOUR_US and block.last >= first - HOUR_US)
        hours = pl.concat([_hourly(_streams(shards)), *(self._summary(block).hours for block in near)]).sort("hour")
        hour, sums = hours["hour"].to_numpy(), np.append(np.uint64(0), hours["sum"].to_numpy().cumsum())
        starts, ends = np.array(periods, np.int64).reshape(-1, 2).T
        firsts = hour.searchsorted((starts - _MARGIN) // HOUR_US)
        lasts = hour.searchsorted(-(-(ends + _MARGIN) // HOUR_US))
        found: list[int] = (sums[lasts] - sums[firsts]).tolist()
        return found

    def _marks(self, shards: Sequence[Shard], start: int) -> tuple[Ints, Ints]:
        """Times in rising order, and how many views each stands for."""
        summaries = (self._summary(block) for block in _blocks(shards) if block.last >= start)
        parts = [(summary.marks, summary.rows) for summary in summaries]
        unsealed = _streams(shards).lazy().filter(self._counts).unique("view").select("time").collect()["time"]
        parts.append((unsealed.to_numpy(), len(unsealed)))
        times = np.concatenate([marks for marks, _ in parts])
        counts = np.concatenate([np.diff(np.linspace(0, rows, len(marks) + 1).astype(int)) for marks, rows in parts])
        order = times.argsort()
        return times[order], counts[order]

    def _near(self, shard: Shard, kind: Kind, start: int, end: int, columns: Collection[str]) -> Iterator[pl.DataFrame]:
        start, end = start - _MARGIN, end + _MARGIN
        near = pl.col("time").is_between(start, end)
        for block in shard.blocks:
            if block.kind == kind and block.first <= end and block.last >= start:
                yield self._load(block, columns, near).filter(self._counts)

    def _between(self, shards: Sequence[Shard], start: int, end: int, wanted: Collection[str]) -> pl.DataFrame:
        kept, within = {*wanted, "time", "visitor"}, pl.col("time").is_between(start, end, closed="left")

        def marked(views: pl.DataFrame, *, imported: bool = False) -> pl.DataFrame:
            return completed(views, kept).with_columns(pl.lit(imported).alias(IMPORTED))

        parts = []
        for shard in shards:
            parts += [marked(views.filter(within)) for views in self._near(shard, "views", start, end, kept)]
            if requests := list(self._near(shard, "requests", start, end, {*kept, *ESTIMATED_FROM})):
                parts.append(marked(_estimated(pl.concat(requests)).filter(within), imported=True))
        reported = marked(self._reported(shards, start, end, {*kept, *MERGED_BY}))
        if not any(part.height for part in parts):
            return reported
        parts.append(reported)
        return oldest_first(parts)

    def _reported(self, shards: Sequence[Shard], start: int, end: int, columns: Collection[str]) -> pl.DataFrame:
        parts = [part for shard in shards for part in self._near(shard, "reports", start, end, columns)]
        streams = _streams(shards)
        near = pl.col("time").is_between(start - _MARGIN, end + _MARGIN)
        parts.append(completed(streams.filter(near, self._counts), columns))
        if end < LATEST:
            later = [block for block in _blocks(shards) if block.kind == "reports" and block.last >= end]
            late = pl.concat([*(self._summary(block).late for block in later), streams])
            parts.append(completed(late.filter(_LATE, pl.col("time") > end + _MARGIN), columns))
        views = merge_all(parts).filter(pl.col("time").is_between(start, end, closed="left"))
        if start > EARLIEST and (alone := views.filter(_LATE)["view"].to_list()):
            self._trace(shards, set(alone) - self._began.keys(), start)
            earlier = [view for view in alone if self._began[view] < start]
            views = views.filter(~pl.col("view").is_in(pl.Series(earlier, dtype=pl.Binary).implode()))
        return views

    def _trace(self, shards: Sequence[Shard], views: set[bytes], before: int) -> None:
        """Find when these views began, if that was before a time."""
        older = (block for block in _blocks(shards) if block.kind == "reports" and block.first < before)
        unread = sorted((block for block in older if block.last > before - _LONGEST_TAB), key=lambda one: one.last)
        rows = _streams(shards).select("view", "time", "stored")
        while views:
            sought = pl.col("view").is_in(pl.Series(list(views)).implode())
            found = dict(rows.filter(sought, ~_LATE, pl.col("time") < before).drop("stored").iter_rows())
            self._began |= found
            views = views - found.keys()
            if not (views and unread):
                break
            rows = self._load(unread.pop(), ("view", "time", "stored"))
        self._began |= dict.fromkeys(views, LATEST)


def _blocks(shards: Sequence[Shard]) -> list[Block]:
    return [block for shard in shards for block in shard.blocks]


def _streams(shards: Sequence[Shard]) -> pl.DataFrame:
    """Return all unsealed reports as one table: on a small log, the number of queries is the whole cost."""
    return pl.concat([shard.reports for shard in shards], rechunk=False)


def _hourly(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the `sum` of the rows' hashes for each `hour`. It is the same however they are spread over blocks."""
    hashes = pl.struct("time", "stored").hash() // 2**24  # so that their sum fits
    return rows.select(hour=pl.col("time") // HOUR_US, sum=hashes).group_by("hour").sum()


def cuts(times: Ints, counts: Ints, rows: int) -> list[int]:
    """Return the times that part these marks into periods of about so many views."""
    return sorted(set(times[1:][np.diff((counts.cumsum() - counts) // rows) > 0].tolist()))


def _reaching(times: Ints, counts: Ints, rows: int) -> int:
    """The latest time from which on the counts add up to more than `rows`."""
    order = times.argsort()[::-1]
    beyond = times[order][counts[order].cumsum() > rows]
    return int(beyond[0]) if len(beyond) else EARLIEST


def _estimated(requests: pl.DataFrame) -> pl.DataFrame:
    # Sorting would fill in the columns that a log leaves blank.
    blank = {column.name for column in requests if column.null_count() == requests.height}
    return with_estimates(requests.drop(blank.difference(ESTIMATED_FROM)))


def without_future(views: pl.DataFrame) -> pl.DataFrame:
    """Leave out what a wrong clock dated in the future. Age counts from the newest view, so all else would be old.

    If that is most of the views, it is our own clock that is behind.
    """
    past = views["time"].search_sorted(latest_believable())
    return views.head(past) if views.height > past >= views.height / 2 else views


def opened(site: SiteStore) -> LogReader:
    reader = LogReader(site)
    reader.refresh()
    return reader


def to_parquet(table: pl.DataFrame) -> bytes:
    """Pack a table to be held in memory. `pl.scan_parquet` then unpacks only what a query needs."""
    table.write_parquet(file := io.BytesIO(), compression="lz4")
    return file.getvalue()
