"""A copy of the last good snapshot on this machine, for a worker that starts while Redis is away."""

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

_BYTES_PER_SECOND = 1 << 20  # a snapshot can be large and new every few seconds, and disks wear


class LastSnapshot:
    def __init__(self, data: Path, site: str) -> None:
        self._path = data / "snapshots" / quote(site, safe="")
        self._unwritten: Callable[[], bytes] | None = None
        self._due = 0.0

    def exists(self) -> bool:
        return self._path.exists()

    def read(self) -> bytes | None:
        try:
            return self._path.read_bytes()
        except OSError:
            return None

    def keep(self, snapshot: Callable[[], bytes]) -> None:
        self._unwritten = snapshot

    def write_if_due(self) -> None:
        if self._unwritten is None or time.monotonic() < self._due:
            return
        snapshot, self._unwritten = self._unwritten(), None
        self._due = time.monotonic() + len(snapshot) / _BYTES_PER_SECOND
        # The copy is a convenience, so a full or read-only disk must not stop the proxy.
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            partial = self._path.with_name(f"{self._path.name}.{os.getpid()}")
            try:
                partial.write_bytes(snapshot)
                partial.replace(self._path)
            finally:
                partial.unlink(missing_ok=True)
