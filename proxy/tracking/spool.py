"""A queue on disk for reports that Redis cannot take. All the workers of a data folder share one spool."""

import contextlib
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import msgpack

from recommender.view import View

_PAGE_BYTES = 4096
_ROWS_AT_ONCE = 500
_decode = msgpack.Decoder(list[View]).decode


class SpoolError(Exception):
    """The spool is full, or its disk is."""


class Spool:
    def __init__(self, data: Path, megabytes: float) -> None:
        self._path = data / "spool" / "reports.sqlite"
        self._pages = max(4, int(megabytes * (1 << 20)) // _PAGE_BYTES)

    def add(self, site: str, reports: list[View]) -> None:
        """Add reports, and return once they would survive a power cut."""
        with self._open() as database:
            database.execute("INSERT INTO waiting (site, reports) VALUES (?, ?)", (site, msgpack.encode(reports)))

    def size(self) -> int:
        """Return the spool's size on disk, in bytes."""
        return self._path.stat().st_size if self._path.exists() else 0

    def drain(self, store: Callable[[str, list[View]], None]) -> None:
        """Hand all that waits to `store`. A crash or a second worker can repeat reports, which changes nothing."""
        while rows := self._oldest():
            by_site: dict[str, list[View]] = defaultdict(list)
            for _, site, reports in rows:
                by_site[site] += _decode(reports)
            for site, batch in by_site.items():
                if batch:
                    store(site, batch)
            with self._open() as database:
                database.execute("DELETE FROM waiting WHERE number <= ?", (rows[-1][0],))

    def erase(self, site: str, visitor: int) -> set[bytes]:
        """Remove a visitor's views, also their reports under another pseudonym, and return the views' ids."""
        if not self._path.exists():
            return set()
        with self._open() as database:

            def rows() -> Iterator[tuple[int, list[View]]]:
                found = database.execute("SELECT number, reports FROM waiting WHERE site = ?", (site,))
                return ((number, _decode(reports)) for number, reports in found)

            views = {report.view for _, reports in rows() for report in reports if report.visitor == visitor}
            changes = [
                (msgpack.encode([report for report in reports if report.view not in views]), number)
                for number, reports in (rows() if views else ())
                if any(report.view in views for report in reports)
            ]
            database.executemany("UPDATE waiting SET reports = ? WHERE number = ?", changes)
        return views

    def _oldest(self) -> list[tuple[int, str, bytes]]:
        if not self._path.exists():
            return []
        with self._open() as database:
            return database.execute("SELECT * FROM waiting ORDER BY number LIMIT ?", (_ROWS_AT_ONCE,)).fetchall()

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with contextlib.closing(sqlite3.connect(self._path, isolation_level=None)) as database:
                if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                    # Numbers are never used twice, so a slow worker cannot delete what it has not read.
                    database.executescript(
                        f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA auto_vacuum = FULL; PRAGMA user_version = 1;"
                        "CREATE TABLE IF NOT EXISTS waiting (number INTEGER PRIMARY KEY AUTOINCREMENT, site, reports)"
                    )
                database.executescript(
                    f"PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA max_page_count = {self._pages}"
                )
                yield database
        except (sqlite3.Error, OSError) as error:
            raise SpoolError(str(error)) from None
