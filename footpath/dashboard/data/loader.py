"""Loads a site's history, and builds again only the partitions whose views have changed."""

from itertools import pairwise

import polars as pl

from footpath.dashboard.data.cache import Cache
from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.history import SMALL_VIEWS, History
from footpath.dashboard.data.partition import COLUMNS, Partition, build
from recommender.store.views.columns import latest_believable
from recommender.store.views.table import EARLIEST, LATEST, LogReader, cuts
from recommender.view import HOUR_US

PARTITION_VIEWS = 100_000  # only so many are ever in memory in their full form
_LIVE = 3 * HOUR_US  # the newest views are a partition of their own, which is cheap to build again
_MOST_SHORT = 24  # partitions in a row, before they are made into one


class Loader:
    def __init__(self, reader: LogReader, interest_margin: float) -> None:
        self._reader = reader
        self._margin = interest_margin
        self._last: History | None = None
        self._checksums: dict[Partition, int] = {}  # of the log, as each was built from it
        self._aliases: dict[str, str] = {}  # that the partitions have merged
        self._clock_is_behind = False

    def load(self, directory: Directory) -> History:
        last, removals = self._last, self._reader.removals
        # Views that a wrong clock dated in the future are left out, unless they are most. Then our clock is wrong.
        times, counts = self._marks = self._reader.marks()
        behind = bool(2 * counts[times >= latest_believable()].sum() > counts.sum())
        if last and (behind != self._clock_is_behind or not self._merges_alike(last, directory)):
            last = None
        if last is None:
            self._last, self._aliases, self._clock_is_behind = None, {}, behind
        partitions = self._renewed(list(last.partitions) if last else [], directory)
        cache = last.cache if last and last.removals == removals else Cache()
        self._last = History(partitions, directory, self._reader, cache, last.version + 1 if last else 0, removals)
        return self._last

    def _merges_alike(self, history: History, directory: Directory) -> bool:
        """Tell whether another catalog would have merged the pages so far in the same way."""
        return directory is history.directory or directory.aliases([*history.pages, *self._aliases]) == self._aliases

    def _renewed(self, old: list[Partition], directory: Directory) -> list[Partition]:
        made: list[Partition] = []
        checksums: dict[Partition, int] = {}
        horizon = LATEST if self._clock_is_behind else latest_believable()

        def canonical(urls: pl.Series) -> pl.Series:
            self._aliases |= (aliases := directory.aliases(urls.drop_nulls().unique()))
            return (urls.replace(aliases) if aliases else urls).cast(pl.Categorical)

        def build_between(start: int, end: int) -> None:
            later = [one for one in old if one.start >= end]
            for span in self._spans(start, end):
                rows, checksum = self._reader.with_checksum(*span, COLUMNS)
                rows = rows.filter(pl.col("time") < horizon)
                first_visit = max((one.next_visit for one in (*made, *later)), default=0)
                made.append(build(*span, rows, made, canonical, directory.pages_by_key, first_visit, self._margin))
                checksums[made[-1]] = checksum

        handed_on = b""
        for one, checksum in zip(old, self._reader.checksums([(one.start, one.end) for one in old]), strict=True):
            if checksum == self._checksums[one] and handed_on == (made[-1].unfinished if made else b""):
                made.append(one)
                checksums[one] = checksum
            else:
                if len(made) > _MOST_SHORT and all(part.size < PARTITION_VIEWS / 4 for part in made[-_MOST_SHORT:]):
                    del made[-_MOST_SHORT:]
                build_between(made[-1].end if made else EARLIEST, one.end)
            handed_on = one.unfinished
        if not old:
            build_between(EARLIEST, LATEST)
        self._checksums = {one: checksums[one] for one in made}
        return made

    def _spans(self, start: int, end: int) -> list[tuple[int, int]]:
        times, counts = self._marks
        within, past = (start <= times) & (times < end), times < latest_believable()
        edges = set(cuts(times[within], counts[within], PARTITION_VIEWS))
        if counts[past].sum() > SMALL_VIEWS:
            edges.add((int(times[past][-1]) - _LIVE) // HOUR_US * HOUR_US)
        return list(pairwise([start, *sorted(edge for edge in edges if start < edge < end), end]))
