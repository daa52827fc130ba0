"""Follows a site's snapshots, and saves the last good one to disk for a worker that starts while Redis is down."""

import contextlib
import logging
import time

from recommender.files.writing import replacing
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store import snapshots
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks

logger = logging.getLogger(__name__)

_COPIED_PER_PAUSE = 10_000  # bytes for each `refresh_seconds`: the copy is seldom needed, and disks wear
_FITTED_PER_SECOND = 1 << 19
_REFIT_SECONDS = 60


class SnapshotFeed(Follower):
    def __init__(self, store: SiteStore, settings: Settings) -> None:
        super().__init__(store, settings)
        self._copy = snapshots.local_copy(settings.data, store.name)
        self._tried_copy = False
        self._copied: object = None  # the basis of what the copy holds
        self._copied_restrictions: object = None
        self._size = 0
        self._due = self._next_check = 0.0
        self._outdated: bytes | None = None  # the version that was outdated at the last look

    def _do_without_published(self) -> None:
        if self._snapshot is None and self._version is not None:  # the published one cannot be read
            self._read_copy()
        super()._do_without_published()
        if self._snapshot is None and blocks.removals(self._store):
            snapshots.discard_copy(self._settings.data, self._store.name)
            self._copied_restrictions = None

    def refresh(self) -> None:
        self._watch_removals()
        self.catch_up()
        if self.suggester is None or self._basis is None or self._basis == self._copied:
            return
        snapshot = self.suggester.snapshot
        # What was erased, withdrawn or banned leaves the copy at once.
        restrictions = self._basis[1:], snapshot.removals, snapshot.gate
        if restrictions != self._copied_restrictions or time.monotonic() >= self._due:
            data, self._copied, self._copied_restrictions = snapshot.to_bytes(), self._basis, restrictions
            self._size = len(data)
            self._due = time.monotonic() + self._size / _COPIED_PER_PAUSE * self._settings.refresh_seconds
            # The copy is a convenience, so a full or read-only disk must not stop the proxy.
            with contextlib.suppress(OSError):
                self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with replacing(self._copy) as file:
                    file.write(data)

    def _watch_removals(self) -> None:
        """Withdraw a snapshot that holds removed views, if no learner replaces it in time."""
        if (now := time.monotonic()) < self._next_check:
            return
        outdated = snapshots.version(self._store) if snapshots.is_outdated(self._store) else None
        if outdated is not None and outdated == self._outdated:
            snapshots.withdraw_if_outdated(self._store)
            logger.warning("No learner has refitted %s since views were removed. Suggestions stop.", self._store.name)
        # A larger snapshot takes longer to fit.
        self._outdated, self._next_check = outdated, now + _REFIT_SECONDS + self._size / _FITTED_PER_SECOND

    def do_without_redis(self) -> None:
        if self._snapshot is None and (snapshot := self._read_copy()):
            self._use(snapshot, (), self._settings)

    def _read_copy(self) -> Snapshot | None:
        if not self._tried_copy:
            self._tried_copy = True
            with contextlib.suppress(OSError, ValueError):
                self._snapshot = Snapshot.from_bytes(self._copy.read_bytes())
        return self._snapshot
