"""Keeping a published snapshot up to date between fits: with the catalog, and with erasures."""

from functools import partial

from msgspec.structs import replace

from recommender.learner.fitting import curation_of
from recommender.learner.forgetting import without_visitor
from recommender.learner.sampling import LATEST
from recommender.learner.updating import NeedsFitError, updated
from recommender.packing.draft import Draft
from recommender.packing.image import Image
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store import catalog, curation, snapshots
from recommender.store.redis.connection import SiteStore
from recommender.store.views import erasure

MAX_UPDATE = 4_000_000  # bytes. A larger one has outgrown the room in the image, which processes would stop sharing.


def update_of(image: Image, site: SiteStore, settings: Settings) -> bytes | None:
    """Return the update that a snapshot lacks, if any. Raise NeedsFitError if no update will do."""
    snapshot, settings = Snapshot.read(image), curation.listed(site).added_to(settings)
    if snapshot.catalog is None or (changes := catalog.changed_since(site, snapshot.catalog)) is None:
        raise NeedsFitError
    version, urls = changes
    if not urls and snapshot.curation == curation_of(settings):
        return None
    draft, latest = Draft(image), catalog.lately_changed(site, len(urls) + LATEST)
    update = draft.update_to(
        replace(updated(draft, urls, latest, partial(catalog.find, site), settings), catalog=version)
    )
    # Pages that were read with a login must not join a snapshot that anyone may see.
    if len(update) > MAX_UPDATE or catalog.gate(site) != snapshot.gate or not catalog.changed_since(site, version):
        raise NeedsFitError
    return update


def publish_without_erased(image: Image, site: SiteStore) -> None:
    """Publish a snapshot anew, less the visitors erased since. Raise NeedsFitError if other views have gone too.

    It is no update, since the old bytes must leave Redis.
    """
    draft = Draft(image)
    snapshot = Snapshot.read(draft.image)
    if (found := erasure.erased_since(site, snapshot.removals)) is None:
        raise NeedsFitError
    removals, erased = found
    try:
        for one in erased:
            snapshot = without_visitor(draft, snapshot, one, partial(catalog.find, site))
    except NotImplementedError as error:
        raise NeedsFitError from error
    data = replace(snapshot, removals=removals).to_bytes(snapshots.load(site) or b"")
    if not snapshots.is_superseded(site, sum(removals)):
        snapshots.publish(site, data, sum(removals))
