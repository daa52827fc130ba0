"""Following a site's published snapshot, and keeping the last good one when Redis or a snapshot fails."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from proxy.site.last_snapshot import LastSnapshot
from recommender.settings import Settings
from recommender.store import catalog, curation, snapshots
from recommender.store.redis.connection import SiteStore

if TYPE_CHECKING:
    from recommender.snapshot import Snapshot
    from recommender.suggester import Suggester

logger = logging.getLogger(__name__)


class SnapshotFeed:
    """NumPy and SciPy are imported by its methods, in a thread, while pages are already being served."""

    def __init__(self, store: SiteStore, settings: Settings) -> None:
        self.suggester: Suggester | None = None
        self._store = store
        self._settings = settings
        self._last = LastSnapshot(Path(settings.data), store.name)
        self._tried_last = False
        self._snapshot: Snapshot | None = None
        self._version: bytes | None = None
        self._basis: object = None  # all that the suggester was made from

    def catch_up(self) -> None:
        version = snapshots.version(self._store)
        if version != self._version and (data := snapshots.load(self._store)) is not None:
            self._version = version
            self._snapshot = self._read(data) or self._snapshot or self._read_last()
        # Withdrawals, bans and pins take effect here, however long the learner takes to publish them.
        curated = curation.listed(self._store)
        basis = self._version, catalog.withdrawals(self._store), curated
        if self._snapshot is not None and basis != self._basis:
            self._use(self._snapshot, catalog.withdrawn(self._store), curated.added_to(self._settings))
            self._basis = basis
        self._last.write_if_due()

    def do_without_redis(self) -> None:
        if self.suggester is None and (snapshot := self._read_last()):
            self._use(snapshot, set(), self._settings)

    def _read_last(self) -> "Snapshot | None":
        data = None if self._tried_last else self._last.read()
        self._tried_last = True
        return None if data is None else self._read(data)

    def _read(self, data: bytes) -> "Snapshot | None":
        from recommender.snapshot import Snapshot

        try:
            return Snapshot.from_bytes(data)
        except Exception as error:
            self._complain(error)
            return None

    def _use(self, snapshot: "Snapshot", withdrawn: set[str], settings: Settings) -> None:
        from recommender.sections.withholding import withhold
        from recommender.suggester import Suggester

        try:
            shown = withhold(snapshot, withdrawn, settings.ban)
            self.suggester = Suggester(shown, settings)
        except Exception as error:
            self._complain(error)
        else:
            self._last.keep(shown.to_bytes)

    def _complain(self, error: Exception) -> None:
        logger.error("The snapshot of %s cannot be used (%s). The previous one stays.", self._store.name, error)
