"""Keeping a published snapshot up to date between fits: with the catalog, and with erasures."""

import contextlib
import logging
import threading
from collections.abc import Callable
from functools import partial

import redis
from msgspec.structs import replace

from recommender.learner.fitting import curation_of
from recommender.learner.forgetting import without_visitor
from recommender.learner.sampling import LATEST
from recommender.learner.updating import NeedsFitError, updated
from recommender.packing.draft import Draft
from recommender.packing.image import Image
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store import catalog, curation, sharing, snapshots
from recommender.store.follower import Follower
from recommender.store.redis.connection import SiteStore
from recommender.store.views import erasure

logger = logging.getLogger(__name__)

MAX_UPDATE = 4_000_000  # bytes. A larger one has outgrown the room in the image, which processes would stop sharing.
SMALL_VIEWS, SMALL_PAGES = 20_000, 1000  # up to which an erasure gets a whole fit at once


class Updater:
    """It needs only what is published, so any process can do this, and two threads can use one."""

    def __init__(self, site: SiteStore, settings: Settings, may_publish: Callable[[], bool] = lambda: True) -> None:
        self._site, self._settings, self._may_publish = site, settings, may_publish
        self._follower, self._lock = Follower(site, settings), threading.Lock()
        self._find = partial(catalog.find, site)

    def published(self) -> tuple[Image, bytes] | None:
        """The snapshot with its updates, and the id of the last."""
        with self._lock:
            self._follower.newest()
            image, head = self._follower.image, self._follower.head
        return (image, head) if image and head else None

    def update(self) -> bool:
        """Publish what has changed in the catalog since the snapshot. Return False if that takes a whole fit."""
        with contextlib.suppress(NeedsFitError):
            if found := self.published():
                if (update := self.update_of(found[0])) and self._may_publish():
                    snapshots.publish_update(self._site, found[1], update)
                return True
        return False

    def update_of(self, image: Image) -> bytes | None:
        """Return the update that a snapshot lacks, if any. Raise NeedsFitError if no update will do."""
        site, snapshot = self._site, Snapshot.read(image)
        if snapshot.catalog is None or (changes := catalog.changed_since(site, snapshot.catalog)) is None:
            raise NeedsFitError
        (version, urls), settings = changes, curation.listed(site).added_to(self._settings)
        if not urls and snapshot.curation == curation_of(settings):
            return None
        draft, latest = Draft(image), catalog.lately_changed(site, len(urls) + LATEST)
        try:
            update = draft.update_to(replace(updated(draft, urls, latest, self._find, settings), catalog=version))
        except (NeedsFitError, redis.RedisError):
            raise
        except Exception as error:
            logger.exception("An update of %s failed, so its pages wait for a whole fit.", site.name)
            raise NeedsFitError from error
        # Pages that were read with a login must not join a snapshot that anyone may see.
        if len(update) > MAX_UPDATE or catalog.gate(site) != snapshot.gate or not catalog.changed_since(site, version):
            raise NeedsFitError
        return update

    def forget(self) -> bool:
        """Take erased visitors out of a large snapshot. Return False if it still holds removed views."""
        if not snapshots.is_outdated(self._site):
            return True
        if found := self.published():
            with contextlib.suppress(NotImplementedError):  # by a signal that cannot forget
                self._publish_without_erased(Draft(found[0]))
        return not snapshots.is_outdated(self._site)

    def _publish_without_erased(self, draft: Draft) -> None:
        """This is a new snapshot and no update, since the old bytes must leave Redis."""
        site, snapshot = self._site, Snapshot.read(draft.image)
        is_small = snapshot.views <= SMALL_VIEWS and len(snapshot.pages.urls) <= SMALL_PAGES
        # Without one person, what was common to a shared proxy's people may no longer be.
        if is_small or sharing.is_shared(site) or (found := erasure.erased_since(site, snapshot.removals)) is None:
            return
        removals, erased = found
        for one in erased:
            snapshot = without_visitor(draft, snapshot, one, self._find)
        data = replace(snapshot, removals=removals).to_bytes(snapshots.load(site) or b"")
        # The learner and `footpath erase` may both be at it.
        if snapshots.reflected_removals(site) < sum(removals) and self._may_publish():
            snapshots.publish(site, data, sum(removals))
