"""Turning a site's views and catalog into a published snapshot."""

import contextlib
from collections.abc import Callable, Sequence

import redis
from msgspec.structs import replace

from recommender.catalog.page import Page
from recommender.content.fitting import ContentFitter
from recommender.learner.fitting import fit
from recommender.ranking.blend import Training
from recommender.ranking.training import Progress
from recommender.sections.base import Section
from recommender.sections.next.section import Next
from recommender.settings import Settings
from recommender.store import catalog, curation, snapshots
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.table import EARLIEST, LATEST, LogReader, without_future

_BUSY_PAGES = 30


class Learner:
    def __init__(self, site: SiteStore, settings: Settings, may_publish: Callable[[], bool] = lambda: True) -> None:
        self.published_bytes = 0
        self._may_publish = may_publish
        self._site = site
        self._settings = settings
        self._table = LogReader(site)
        self._catalog: dict[str, Page] = {}
        self._catalog_version: int | None = None
        self._gate: str | None = None
        self._stale = True
        self._hurried = False
        self._curation = curation.Curation()
        self._withdrawals = 0
        self._sections: Sequence[Section] = ()
        self._content_fitter = ContentFitter()
        self.training: Training | None = None

    def resume(self) -> None:
        """Take over the published training, so that a restart need not wait for a new one."""
        if self.training is None and (snapshot := Follower(self._site, self._settings).newest()):
            self.training, self._sections = snapshot.blend.training, snapshot.sections

    def refit(self, progress: Progress = lambda _: None, *, hurry: bool = False) -> None:
        """Publish a new snapshot, if anything has changed. In a `hurry`, any training waits for a later call."""
        try:
            self._refit(progress, hurry)
        except Exception:
            with contextlib.suppress(redis.RedisError):
                snapshots.withdraw_if_outdated(self._site)
            raise

    def _refit(self, progress: Progress, hurry: bool) -> None:
        # A proxy withdraws a snapshot that holds removed views, if the next is slow to come.
        self._stale |= (self._hurried and not hurry) or snapshots.version(self._site) is None
        progress("Reading the view log")
        self._stale |= self._table.refresh() is not None
        curated, self._withdrawals = curation.listed(self._site), catalog.withdrawals(self._site)
        self._stale |= curated != self._curation
        self._curation = curated
        if (version := catalog.version(self._site)) != self._catalog_version:
            gate, self._catalog = catalog.gate(self._site), catalog.load(self._site)
            # The login may have been added or removed while the pages were read.
            self._gate = gate if gate == catalog.gate(self._site) else None
            self._catalog_version, self._stale = version, True
        if self._stale:
            settings = curated.added_to(self._settings)
            snapshot = fit(
                without_future(self._table.between(EARLIEST, LATEST)),
                self._catalog,
                settings,
                self.training,
                progress,
                self._sections,
                hurry=hurry,
                content_fitter=self._content_fitter,
            )
            self.training, self._sections = snapshot.blend.training, snapshot.sections
            removals = self._table.removals
            data = replace(snapshot, gate=self._gate, removals=removals).to_bytes()
            # `footpath erase` may have published one meanwhile, without views that this one has.
            is_older = removals < snapshots.reflected_removals(self._site) <= blocks.removals(self._site)
            if is_older or not self._may_publish():
                return
            snapshots.publish(self._site, data, removals)
            self.published_bytes = len(data)
            busy = next(section.popular for section in snapshot.sections if isinstance(section, Next))
            catalog.set_busy(self._site, [snapshot.pages.urls[page] for page in busy[:_BUSY_PAGES]])
            self._stale, self._hurried = False, hurry
        # Only now has the last trace of a removed view, in the snapshot before, been overwritten.
        snapshots.scrub(self._site, self._table.removals)

    def is_overtaken(self) -> bool:
        """Whether a pin, a ban, a withdrawal or a removal of views has come since the last fit."""
        try:
            now = curation.listed(self._site), catalog.withdrawals(self._site), blocks.removals(self._site)
            return now != (self._curation, self._withdrawals, self._table.removals)
        except redis.RedisError:
            return False
