"""Follows a site's snapshots, and saves the last good one to disk for a worker that starts while Redis is down."""

import contextlib
import logging
import os
import time

import msgspec

from recommender.files.writing import replacing
from recommender.packing.sharing import locked
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store import snapshots
from recommender.store.curation import Curation
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks

logger = logging.getLogger(__name__)

_COPIED_PER_PAUSE = 10_000  # bytes for each `refresh_seconds`: the copy is seldom needed, and disks wear
_FITTED_PER_SECOND = 1 << 21  # bytes of an image
_REFIT_SECONDS = 60


class _Label(msgspec.Struct):
    """What a copy holds, and what has been taken out of it since."""

    removals: tuple[int, ...] = ()
    gate: str | None = None
    withdrawn: set[str] = set()
    curated: Curation = Curation()


class SnapshotFeed(Follower):
    def __init__(self, store: SiteStore, settings: Settings) -> None:
        super().__init__(store, settings)
        self._copy, self._label = (snapshots.local_copy(settings.data, store.name, name) for name in ("", "label"))
        self._tried_copy = False
        self._copied: object = None  # the basis for which the copy is right
        self._next_check = 0.0
        self._outdated: bytes | None = None  # the version that was outdated at the last look

    def _do_without_published(self) -> None:
        if self._snapshot is None and self._tried is not None:  # the published one cannot be read
            self._read_copy()
        super()._do_without_published()
        if self._snapshot is None and blocks.removals(self._store):
            snapshots.discard_copy(self._settings.data, self._store.name)

    def refresh(self) -> None:
        # The files are a convenience, so a full or read-only disk must not stop the proxy.
        with contextlib.suppress(OSError):
            if not self._holders.exists():
                self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._holders.touch(0o600)
        self._watch_removals()
        self.catch_up()
        if self._snapshot and self._basis and (basis := (self._version, *self._basis[1:])) != self._copied:
            with contextlib.suppress(OSError), locked(self._holders):  # so that one worker writes it for all
                self._save_copy(self._snapshot, self._basis[2])
            self._copied = basis

    def _save_copy(self, snapshot: Snapshot, curated: Curation) -> None:
        old = self._read_label()
        new = _Label(old.removals, old.gate, old.withdrawn | self._withdrawn, curated)
        # What was erased leaves the copy at once.
        is_due = (old.removals, old.gate) != (snapshot.removals, snapshot.gate) or self._is_worth_renewing()
        is_readable = self.image is not None and not snapshots.is_outdated(self._store)
        if is_due and is_readable and (data := snapshots.load(self._store, self._version)):
            if old.removals != snapshot.removals and self._copy.exists():
                os.truncate(self._copy, 0)  # in case the disk has no room for another
            with replacing(self._copy) as file:
                file.write(data)
            new = _Label(snapshot.removals, snapshot.gate, self._withdrawn, curated)
        if new != old:
            with replacing(self._label) as file:
                file.write(msgspec.msgpack.encode(new))

    def _is_worth_renewing(self) -> bool:
        if not self._copy.exists():
            return True
        found = self._copy.stat()
        return abs(time.time() - found.st_mtime) >= found.st_size / _COPIED_PER_PAUSE * self._settings.refresh_seconds

    def _read_label(self) -> _Label:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(self._label.read_bytes(), type=_Label)
        return _Label()

    def _watch_removals(self) -> None:
        """Withdraw a snapshot that holds removed views, if no learner replaces it in time."""
        if (now := time.monotonic()) < self._next_check:
            return
        outdated = snapshots.version(self._store) if snapshots.is_outdated(self._store) else None
        if outdated is not None and outdated == self._outdated:
            snapshots.withdraw_if_outdated(self._store)
            logger.warning("No learner has refitted %s since views were removed. Suggestions stop.", self._store.name)
        # A larger snapshot takes longer to fit.
        size = os.fstat(self.image.file.descriptor).st_blocks * 512 if self.image else 0
        self._outdated, self._next_check = outdated, now + _REFIT_SECONDS + size / _FITTED_PER_SECOND

    def do_without_redis(self) -> None:
        if self._snapshot is None and (snapshot := self._read_copy()):
            label = self._read_label()
            self._use(snapshot, label.withdrawn, label.curated.added_to(self._settings))

    def _read_copy(self) -> Snapshot | None:
        if not self._tried_copy:
            self._tried_copy = True
            with contextlib.suppress(OSError, ValueError):
                self._snapshot = Snapshot.from_bytes(self._copy.read_bytes())
        return self._snapshot
