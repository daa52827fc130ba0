"""Turning a site's views and catalog into a published snapshot."""

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable, Sequence

import redis
from msgspec.structs import replace

from recommender.content.fitting import ContentFitter
from recommender.learner.budget import FitBudget
from recommender.learner.fitting import COLUMNS, MAX_VIEWS, OF_RESULTS, fit
from recommender.learner.updater import Updater
from recommender.learner.updating import NeedsFitError
from recommender.ranking.ranker import Training
from recommender.ranking.training import Progress
from recommender.sections.base import Section
from recommender.settings import Settings
from recommender.snapshot import Snapshot, unpacked
from recommender.store import catalog, curation, goals, sharing, snapshots
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.table import IMPORTED, LATEST, LogReader, without_future

_one_at_a_time = threading.Lock()  # so that several sites need the memory of one fit


def _triggers(site: SiteStore) -> tuple[object, ...]:
    """Return the state whose change the learner must look at without a pause."""
    return curation.listed(site), catalog.withdrawals(site), blocks.removals(site), catalog.gate(site)


class Learner:
    """Fits and publishes one site's snapshots."""

    def __init__(
        self,
        site: SiteStore,
        settings: Settings,
        may_publish: Callable[[], bool] = lambda: True,
        *,
        is_prompt: bool = False,
    ) -> None:
        """If it `is_prompt`, pages are fetched as they are opened, and so must be published within seconds."""
        self.is_prompt = is_prompt
        self._may_publish = may_publish
        self._site = site
        self._settings = settings
        self._log = LogReader(site, for_models=True)
        self._budget = FitBudget(settings.refresh_seconds, is_prompt=is_prompt)
        self._updater = Updater(site, settings, may_publish)
        self._basis: tuple[object, ...] | None = None  # of the last fit, besides the views
        self._gate: str | None = None
        self._needs_fit = False  # for a change of the catalog that no update has brought
        self._triggers: tuple[object, ...] | None = None  # those of the last try
        self._stale = self._urgent = True
        self._removals: tuple[int, ...] = ()  # those that `training` reflects
        self._seconds = 0.0  # of the last fit that did not train
        self._sections: Sequence[Section] = ()
        self._content_fitter = ContentFitter()
        self.training: Training | None = None

    def resume(self) -> None:
        """Take over the published training, so that a restart need not wait for a new one."""
        if self.training is None and (found := self._updater.published()):
            snapshot = Snapshot.read(found[0])
            self.training, self._sections = snapshot.ranker.training, snapshot.sections
            self._removals = snapshot.removals

    def refit(self, progress: Progress = lambda _: None, *, hurry: bool = False, paced: bool = False) -> None:
        """Publish a new snapshot, if anything has changed. In a `hurry`, any training waits for a later call.

        If `paced`, new views and changed pages wait until they are worth a fit.
        """
        try:
            before, self._triggers = self._triggers, _triggers(self._site)
            self._urgent |= not self._updater.forget() or (self._triggers != before and self._budget.is_cheap)
            if self._is_due(hurry, paced):
                with _one_at_a_time:
                    self._fit(progress, hurry)
                    _give_memory_back()
            snapshots.scrub(self._site)
        except Exception:
            with contextlib.suppress(redis.RedisError):
                snapshots.withdraw_if_outdated(self._site)
            raise

    def update(self) -> None:
        """Publish the catalog's changes, unless a fit is cheap enough for them. Another thread may be in `refit`."""
        self._needs_fit = self._budget.is_cheap or not self._updater.update()

    def is_triggered(self) -> bool:
        """Whether a pin, a ban, a withdrawal or a removal of views has come since the last `refit`."""
        try:
            return self._triggers is not None and _triggers(self._site) != self._triggers
        except redis.RedisError:
            return False

    def has_pages_waiting(self) -> bool:
        """Whether it `is_prompt`, and the catalog has changes that only a fit will publish."""
        try:
            return self.is_prompt and self._needs_fit and (catalog.version(self._site),) != (self._basis or ())[:1]
        except redis.RedisError:
            return False

    def _is_due(self, hurry: bool, paced: bool) -> bool:
        self._urgent |= catalog.gate(self._site) != self._gate
        self._urgent |= bool(self.training and self.training.due and not hurry)
        # A proxy withdraws a snapshot that holds removed views, if the next is slow to come.
        self._urgent |= snapshots.version(self._site) is None
        has_changed = (catalog.version(self._site), curation.listed(self._site)) != self._basis
        self._stale |= self._log.refresh() or has_changed
        # Asked in any case, or the views that an urgent fit takes in would earn another.
        is_earned = self._budget.allows(self._log.arrivals, needed=has_changed and self._needs_fit)
        return self._urgent or (self._stale and (is_earned or not paced))

    def _fit(self, progress: Progress, hurry: bool) -> None:
        began, removals = time.thread_time(), self._log.removals
        if self.training and removals != self._removals:
            self.training = replace(self.training, due=True)
        self._removals, earlier = removals, self.training
        version, curated = catalog.version(self._site), curation.listed(self._site)
        self._gate = catalog.gate(self._site)
        pages = catalog.load(self._site)
        # The login may have been added or removed while the pages were read.
        gate = self._gate if self._gate == catalog.gate(self._site) else None
        self._content_fitter.prepare(pages, version)  # before the views take their memory
        _give_memory_back()
        progress("Reading the view log")
        settings = replace(curated.added_to(self._settings), goals=goals.goals(self._site) | self._settings.goals)
        columns = [*COLUMNS, IMPORTED, *(OF_RESULTS if settings.goals else ["impressions"])]
        snapshot = fit(
            without_future(self._log.between(self._log.start_of_newest(MAX_VIEWS), LATEST, columns)),
            pages,
            settings,
            earlier,
            progress,
            self._sections,
            hurry=hurry,
            content_fitter=self._content_fitter,
            version=version,
            is_shared=sharing.is_shared(self._site),
        )
        del pages
        self.training, self._sections = snapshot.ranker.training, snapshot.sections
        data, update = replace(snapshot, gate=gate, removals=removals).to_bytes(), None
        # Training is not charged: it comes only as the log grows, and a small site could not pay for it.
        if hurry or self.training is earlier:
            self._seconds = time.thread_time() - began
        self._budget.spend(self._seconds, len(data))
        # Without this, the pages that updates have brought during the fit would be gone for a moment.
        if not self._budget.is_cheap and catalog.version(self._site) != version:
            with contextlib.suppress(NeedsFitError):
                update = self._updater.update_of(unpacked(data).image())
        # `footpath erase` may have published one meanwhile, without views that this one has.
        if snapshots.is_superseded(self._site, sum(removals)) or not self._may_publish():
            self._urgent = True
            return
        snapshots.publish(self._site, data, sum(removals), update)
        self._basis, self._stale, self._urgent = (version, curated), False, gate != self._gate
        self._needs_fit = self._budget.is_cheap


def _give_memory_back() -> None:
    """glibc would keep all that the largest fit has used. Other C libraries lack this call."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
