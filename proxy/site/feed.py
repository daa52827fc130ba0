"""A site's snapshots, with a copy of the last good one on this machine for a worker that starts while Redis is away."""

import contextlib
import time

from recommender.files.writing import replacing
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store import snapshots
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore

_BYTES_PER_SECOND = 1 << 20  # a snapshot can be large and new every few seconds, and disks wear


class SnapshotFeed(Follower):
    def __init__(self, store: SiteStore, settings: Settings) -> None:
        super().__init__(store, settings)
        self._copy = snapshots.local_copy(settings.data, store.name)
        self._tried_copy = False
        self._copied: object = None  # the basis of what the copy holds
        self._due = 0.0

    def newest(self) -> Snapshot | None:
        if super().newest() is None and self._version is not None:  # the published one cannot be read
            self._read_copy()
        return self._snapshot

    def refresh(self) -> None:
        self.catch_up()
        if self.suggester and self._basis != self._copied and time.monotonic() >= self._due:
            data, self._copied = self.suggester.snapshot.to_bytes(), self._basis
            self._due = time.monotonic() + len(data) / _BYTES_PER_SECOND
            # The copy is a convenience, so a full or read-only disk must not stop the proxy.
            with contextlib.suppress(OSError):
                self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with replacing(self._copy) as file:
                    file.write(data)

    def do_without_redis(self) -> None:
        if self._snapshot is None and (snapshot := self._read_copy()):
            self._use(snapshot, (), self._settings)

    def _read_copy(self) -> Snapshot | None:
        if not self._tried_copy:
            self._tried_copy = True
            with contextlib.suppress(OSError, ValueError):
                self._snapshot = Snapshot.from_bytes(self._copy.read_bytes())
        return self._snapshot
