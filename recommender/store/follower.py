"""Loads a site's latest snapshot and applies its updates, for every process that reads one."""

import logging
import time
from collections.abc import Collection

from recommender.packing.image import Image, ImageFile
from recommender.packing.sharing import shared
from recommender.sections.cards import CLOCK_SKEW_SECONDS, ConfirmedPrices
from recommender.settings import Settings
from recommender.snapshot import Snapshot, unpacked
from recommender.store import catalog, curation, snapshots
from recommender.store.curation import Curation
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.suggester import Suggester

logger = logging.getLogger(__name__)

# Confirmations are found by their time, so one that is written late or under a wrong clock could be missed.
_OVERLAP_SECONDS = 10
_READ_ALL_SECONDS = 3600


class Follower:
    """Reads a snapshot only when it is new, and keeps the last good one when the new one cannot be used."""

    def __init__(self, store: SiteStore, settings: Settings) -> None:
        self.suggester: Suggester | None = None
        self.image: Image | None = None  # of the published snapshot with all its updates, if that can be read
        self.head: bytes | None = None  # the id of its last update
        self._store = store
        self._settings = settings
        self._holders = snapshots.local_copy(settings.data, store.name, "holders")
        self._snapshot: Snapshot | None = None
        self._version: bytes | None = None
        self._tried: bytes | None = None  # the head that was last looked at
        self._withdrawn: set[str] = set()
        self._basis: tuple[bytes | None, int, Curation] | None = None  # all that the suggester was made from
        self._prices = ConfirmedPrices(settings)
        self._prices_read = self._all_prices_read = 0.0

    def newest(self) -> Snapshot | None:
        """Return the snapshot as the learner left it, if there is one that this version can read."""
        version, head = snapshots.newest(self._store)
        if head != self._tried:
            try:
                if version is None or not self._advance(version):
                    self.image = None
            except (ValueError, OSError) as error:
                self.image, meanwhile = None, "The previous one stays" if self._snapshot else "There is none"
                logger.warning("%s: %s %s until the next fit.", self._store.name, error, meanwhile)
            self._tried = self.head if self.image else head
        if self.image is None:
            self._do_without_published()
        return self._snapshot

    def _advance(self, version: bytes) -> bool:
        """Load what is new. Return False if the snapshot has been replaced meanwhile."""
        if version == self._version and self.image and self.head and self._snapshot:
            at = self._apply_updates(image := self.image.copy(), self.head)
            # A failover can lose updates, and the chain then goes on from an earlier one.
            if at != self.head:
                (snapshot := Snapshot.read(image)).pages.inherit_searches(self._snapshot.pages)
                self.image, self.head, self._snapshot = image, at, snapshot
                return True

        def unpack() -> ImageFile | None:
            return None if (data := snapshots.load(self._store, version)) is None else unpacked(data, name)

        if (file := shared(self._holders, name := f"footpath-{version.decode()}", unpack)) is None:
            return False
        at = self._apply_updates(image := file.image(), version)
        self.image, self.head, self._version, self._snapshot = image, at, version, Snapshot.read(image)
        return True

    def _apply_updates(self, image: Image, at: bytes) -> bytes:
        while found := snapshots.update_after(self._store, at):
            at, update = found
            image.apply(update)
        return at

    def _do_without_published(self) -> None:
        """Drop the last good snapshot if it may hold views that have since been removed."""
        if self._snapshot is not None and sum(self._snapshot.removals) < blocks.removals(self._store):
            self._snapshot = self.suggester = self._basis = None

    def catch_up(self) -> Suggester | None:
        """Renew `suggester`. Withdrawals, curation and prices are followed here, whatever the learner does."""
        self.newest()
        self._follow_prices()
        curated = curation.listed(self._store)
        basis = self.head, catalog.withdrawals(self._store), curated
        if self._snapshot is not None and basis != self._basis:
            if self._basis is None or basis[1] != self._basis[1]:
                self._withdrawn = catalog.withdrawn(self._store)
            self._use(self._snapshot, self._withdrawn, curated.added_to(self._settings))
            self._basis = basis
        return self.suggester

    def _follow_prices(self) -> None:
        if self._snapshot is None or not self._snapshot.pages.prices:
            return
        now = time.time()
        reads_all = not 0 <= now - self._all_prices_read < _READ_ALL_SECONDS
        since = 0 if reads_all else self._prices_read - _OVERLAP_SECONDS
        found = catalog.confirmed_prices(self._store, since, now + CLOCK_SKEW_SECONDS)
        if reads_all:
            self._prices.pages, self._all_prices_read = found, now
        else:
            self._prices.pages.update(found)
        self._prices_read = max((when for _, when in found.values()), default=self._prices_read)

    def _use(self, snapshot: Snapshot, withdrawn: Collection[str], settings: Settings) -> None:
        try:
            self.suggester = Suggester(snapshot.without(withdrawn, settings.ban), settings, self._prices)
        except Exception as error:
            logger.error("The snapshot of %s cannot be used (%s). The previous one stays.", self._store.name, error)
