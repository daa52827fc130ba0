"""The background work of a served site: crawl it, refit its models, publish the snapshot."""

import logging
import threading
import time
from collections.abc import Sequence

import redis
from msgspec.structs import replace

from recommender.catalog.crawler import Crawler
from recommender.catalog.page import Page
from recommender.fitting import fit
from recommender.ranking.blend import Training
from recommender.ranking.training import Progress
from recommender.settings import Settings
from recommender.site import Site
from recommender.site_map.tree import SiteMap
from recommender.snapshot import Snapshot
from recommender.store import catalog, curation, salts, snapshots
from recommender.store.connection import SiteStore, Store
from recommender.store.table import ViewTable

logger = logging.getLogger(__name__)

# A new site should not look empty for a whole pause.
_EAGER_SECONDS = 20
_LOOK_SECONDS = 1
_BUSY_PAGES = 30


class Learner:
    def __init__(self, site: SiteStore, settings: Settings) -> None:
        self._site = site
        self._settings = settings
        self._table = ViewTable(site)
        self._catalog: dict[str, Page] = {}
        self._catalog_version: int | None = None
        self._gate: str | None = None
        self._stale = True
        self._hurried = False
        self._curation = curation.Curation()
        self._withdrawals = 0
        self._map: SiteMap | None = None
        self.training: Training | None = None

    def resume(self) -> None:
        """Take over the published training, so that a restart need not wait for a new one."""
        if self.training is None and (snapshot := published(self._site)):
            self.training, self._map = snapshot.blend.training, snapshot.site_map

    def refit(self, progress: Progress = lambda _: None, *, hurry: bool = False) -> None:
        """Publish a new snapshot, if anything has changed. In a `hurry`, any training waits for a later call."""
        self._stale |= self._hurried and not hurry
        progress("Reading the view log")
        self._stale |= self._table.refresh()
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
            snapshot = fit(self._table.views, self._catalog, settings, self.training, progress, self._map, hurry=hurry)
            self.training, self._map = snapshot.blend.training, snapshot.site_map
            snapshots.publish(self._site, replace(snapshot, gate=self._gate).to_bytes())
            catalog.set_busy(self._site, [snapshot.pages.urls[page] for page in snapshot.popular[:_BUSY_PAGES]])
            self._stale, self._hurried = False, hurry

    def is_overtaken(self) -> bool:
        """Whether a pin, a ban or a withdrawal has come since the last fit."""
        try:
            return (curation.listed(self._site), catalog.withdrawals(self._site)) != (self._curation, self._withdrawals)
        except redis.RedisError:
            return False


def published(site: SiteStore) -> Snapshot | None:
    """The site's snapshot, if it has one that this version can read."""
    try:
        return Snapshot.from_bytes(snapshots.load(site) or b"")
    except ValueError:
        return None


def learn(sites: Sequence[Site], settings: Settings, redis_url: str, stop: threading.Event) -> None:
    stores = [Store(redis_url).site(site.name) for site in sites]
    crawlers = [
        threading.Thread(target=Crawler(site, store, settings).run, args=(stop,), daemon=True)
        for site, store in zip(sites, stores, strict=True)
    ]
    for crawler in crawlers:
        crawler.start()
    learners = [Learner(store, settings) for store in stores]
    began = time.monotonic()
    while not stop.is_set() and all(crawler.is_alive() for crawler in crawlers):
        round_began = time.monotonic()
        eager = round_began - began < _EAGER_SECONDS
        for store, learner in zip(stores, learners, strict=True):
            try:
                salts.forget_before(store, salts.today())
                learner.resume()
                learner.refit(hurry=eager or learner.is_overtaken())
            except redis.RedisError as error:
                logger.warning("The learner cannot use Redis (%s). It will try again.", error)
        pause = min(1, settings.refresh_seconds) if eager else settings.refresh_seconds
        # However large the site, fitting takes at most half of the time.
        due = time.monotonic() + pause
        stop.wait(time.monotonic() - round_began)
        while (left := due - time.monotonic()) > 0 and not stop.wait(min(left, _LOOK_SECONDS)):
            if any(learner.is_overtaken() for learner in learners):
                break
    for crawler in crawlers:
        crawler.join(2)
