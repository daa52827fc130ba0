"""What the commands do after views have left the log. No learner may be running, so they do its part."""

import sys

import redis

from recommender.settings import Settings
from recommender.store import snapshots
from recommender.store.redis import durability
from recommender.store.redis.connection import SiteStore
from recommender.store.views import retention


def purge(site: SiteStore, settings: Settings) -> None:
    """Take removed views out of the models, this machine's copy of them, and Redis's files."""
    snapshots.discard_copy(settings.data, site.name)
    if snapshots.is_outdated(site):
        from recommender.learner.refit import Learner  # slow to load, and most imports remove nothing

        try:
            Learner(site, settings.of_site(site.name)).refit()
        except redis.RedisError as error:
            snapshots.withdraw_if_outdated(site)
            print(f"New models could not be published ({error}), so the old ones are withdrawn.", file=sys.stderr)
    durability.rewrite_files_soon(site.redis)


def months_for(site: SiteStore, settings: Settings) -> float:
    """A command is often run without the server's settings, and the default must not overrule those."""
    months = settings.of_site(site.name).retention_months
    return (months == Settings().retention_months and retention.months_in_use(site)) or months


def apply_retention(site: SiteStore, settings: Settings) -> None:
    if retention.apply(site, months_for(site, settings)):
        purge(site, settings)
