"""Loads a site's latest snapshot, for the proxies, the dashboard, the learner and `recommend`."""

import logging
import time
from collections.abc import Container

from recommender.sections.cards import CLOCK_SKEW_SECONDS, ConfirmedPrices
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store import catalog, curation, snapshots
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
        self._store = store
        self._settings = settings
        self._snapshot: Snapshot | None = None
        self._version: bytes | None = None
        self._readable: bytes | None = None  # the last version that could be read
        self._basis: tuple[object, ...] | None = None  # all that the suggester was made from, the version first
        self._prices = ConfirmedPrices(settings)
        self._prices_read = self._all_prices_read = 0.0

    def newest(self) -> Snapshot | None:
        """Return the snapshot as it was fitted, if there is one that this version can read."""
        version = snapshots.version(self._store)
        if version not in (None, self._version) and (data := snapshots.load(self._store)) is not None:
            self._version = version
            try:
                self._snapshot, self._readable = Snapshot.from_bytes(data), version
            except ValueError as error:
                meanwhile = "The previous one stays" if self._snapshot else "There is none"
                logger.warning("%s: %s %s until the next fit.", self._store.name, error, meanwhile)
        if version is None or version != self._readable:
            self._do_without_published()
        return self._snapshot

    def _do_without_published(self) -> None:
        """Drop the last good snapshot if it may hold views that have since been removed."""
        if self._snapshot is not None and self._snapshot.removals < blocks.removals(self._store):
            self._snapshot = self.suggester = self._basis = None

    def catch_up(self) -> Suggester | None:
        """Renew `suggester`. Withdrawals, curation and prices are followed here, whatever the learner does."""
        self.newest()
        self._follow_prices()
        curated = curation.listed(self._store)
        basis = self._version, catalog.withdrawals(self._store), curated
        if self._snapshot is not None and basis != self._basis:
            self._use(self._snapshot, catalog.withdrawn(self._store), curated.added_to(self._settings))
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

    def _use(self, snapshot: Snapshot, withdrawn: Container[str], settings: Settings) -> None:
        try:
            self.suggester = Suggester(snapshot.without(withdrawn, settings.ban), settings, self._prices)
        except Exception as error:
            logger.error("The snapshot of %s cannot be used (%s). The previous one stays.", self._store.name, error)
