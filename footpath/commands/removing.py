"""Retention, and cleaning up after views are removed. A command does this itself, as there may be no learner."""

import sys

import redis

from recommender.settings import Settings
from recommender.store import snapshots
from recommender.store.redis import durability
from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks, retention


def purge(site: SiteStore, settings: Settings) -> None:
    """Take removed views out of the models, this machine's copy of them, and Redis's files."""
    snapshots.discard_copy(settings.data, site.name)
    if snapshots.is_outdated(site):
        from recommender.learner.refit import Learner  # slow to load, and most imports remove nothing
        from recommender.learner.updater import Updater

        try:
            if not Updater(site, settings.of_site(site.name)).forget():
                Learner(site, settings.of_site(site.name)).refit()
        except redis.RedisError as error:
            snapshots.withdraw_if_outdated(site)
            print(f"New models could not be published ({error}), so the old ones are withdrawn.", file=sys.stderr)
    blocks.delete_notes(site)
    durability.rewrite_files_soon(site.redis)


def retention_months(site: SiteStore, settings: Settings) -> float:
    """Return the retention period. A command is often run without the server's settings, which beat the default."""
    months = settings.of_site(site.name).retention_months
    return (months == Settings().retention_months and retention.months_in_use(site)) or months


def apply_retention(site: SiteStore, settings: Settings) -> None:
    if retention.apply(site, retention_months(site, settings)):
        purge(site, settings)
