"""Turning a site's views and catalog into a published snapshot."""

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable, Sequence

import redis
from msgspec.structs import replace

from recommender.catalog.page import Page
from recommender.content.fitting import ContentFitter
from recommender.learner.budget import FitBudget
from recommender.learner.fitting import COLUMNS, MAX_VIEWS, OF_RESULTS, fit
from recommender.ranking.ranker import Training
from recommender.ranking.training import Progress
from recommender.sections.base import Section
from recommender.settings import Settings
from recommender.store import catalog, curation, goals, snapshots
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.table import IMPORTED, LATEST, LogReader, without_future

_one_at_a_time = threading.Lock()  # so that several sites need the memory of one fit


def _triggers(site: SiteStore) -> tuple[object, ...]:
    """Return the state whose change calls for a new snapshot at once."""
    return curation.listed(site), catalog.withdrawals(site), blocks.removals(site), catalog.gate(site)


class Learner:
    """Fits and publishes one site's snapshots."""

    def __init__(self, site: SiteStore, settings: Settings, may_publish: Callable[[], bool] = lambda: True) -> None:
        self._may_publish = may_publish
        self._site = site
        self._settings = settings
        self._log = LogReader(site, for_models=True)
        self._budget = FitBudget(settings.refresh_seconds)
        self._catalog: dict[str, Page] = {}
        self._catalog_version: int | None = None
        self._gate: str | None = None
        self._triggers: tuple[object, ...] | None = None  # those of the last try
        self._stale = self._urgent = True
        self._removals = 0  # those that `training` reflects
        self._seconds = 0.0  # of the last fit that did not train
        self._sections: Sequence[Section] = ()
        self._content_fitter = ContentFitter()
        self.training: Training | None = None

    def resume(self) -> None:
        """Take over the published training, so that a restart need not wait for a new one."""
        if self.training is None and (snapshot := Follower(self._site, self._settings).newest()):
            self.training, self._sections = snapshot.ranker.training, snapshot.sections
            self._removals = snapshot.removals

    def refit(self, progress: Progress = lambda _: None, *, hurry: bool = False, paced: bool = False) -> None:
        """Publish a new snapshot, if anything has changed. In a `hurry`, any training waits for a later call.

        If `paced`, new views and changed pages wait until they are worth a fit.
        """
        try:
            if self._is_due(hurry, paced):
                with _one_at_a_time:
                    self._fit(progress, hurry)
                    _give_memory_back()
            if not self._urgent:
                # Only now has the last trace of a removed view, in the snapshot before, been overwritten.
                snapshots.scrub(self._site, self._removals)
        except Exception:
            with contextlib.suppress(redis.RedisError):
                snapshots.withdraw_if_outdated(self._site)
            raise

    def is_triggered(self) -> bool:
        """Whether a pin, a ban, a withdrawal or a removal of views has come since the last fit."""
        try:
            return self._triggers is not None and _triggers(self._site) != self._triggers
        except redis.RedisError:
            return False

    def _is_due(self, hurry: bool, paced: bool) -> bool:
        before, self._triggers = self._triggers, _triggers(self._site)
        self._urgent |= self._triggers != before or bool(self.training and self.training.due and not hurry)
        # A proxy withdraws a snapshot that holds removed views, if the next is slow to come.
        self._urgent |= snapshots.version(self._site) is None
        self._stale |= self._log.refresh() or catalog.version(self._site) != self._catalog_version
        if self._urgent or not (self._stale and paced):
            return self._urgent or self._stale
        return self._budget.allows(self._log.arrivals, new_pages=catalog.size(self._site) != len(self._catalog))

    def _fit(self, progress: Progress, hurry: bool) -> None:
        began, removals = time.thread_time(), self._log.removals
        if self.training and removals != self._removals:
            self.training = replace(self.training, due=True)
        self._removals, earlier = removals, self.training
        self._read_catalog()
        progress("Reading the view log")
        settings = curation.listed(self._site).added_to(self._settings)
        settings = replace(settings, goals=goals.goals(self._site) | settings.goals)
        columns = [*COLUMNS, IMPORTED, *(OF_RESULTS if settings.goals else ["impressions"])]
        snapshot = fit(
            without_future(self._log.between(self._log.start_of_newest(MAX_VIEWS), LATEST, columns)),
            self._catalog,
            settings,
            earlier,
            progress,
            self._sections,
            hurry=hurry,
            content_fitter=self._content_fitter,
        )
        self.training, self._sections = snapshot.ranker.training, snapshot.sections
        data = replace(snapshot, gate=self._gate, removals=removals).to_bytes()
        # Training is not charged: it comes only as the log grows, and a small site could not pay for it.
        if hurry or self.training is earlier:
            self._seconds = time.thread_time() - began
        self._budget.spend(self._seconds, len(data))
        # `footpath erase` may have published one meanwhile, without views that this one has.
        is_older = removals < snapshots.reflected_removals(self._site) <= blocks.removals(self._site)
        if is_older or not self._may_publish():
            self._urgent = True
            return
        snapshots.publish(self._site, data, removals)
        self._stale = self._urgent = False

    def _read_catalog(self) -> None:
        version, gate = catalog.version(self._site), catalog.gate(self._site)
        if (version, gate) != (self._catalog_version, self._gate):
            self._catalog, self._catalog_version = catalog.load(self._site), version
            # The login may have been added or removed while the pages were read.
            self._gate = gate if gate == catalog.gate(self._site) else None


def _give_memory_back() -> None:
    """glibc would keep all that the largest fit has used. Other C libraries lack this call."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
