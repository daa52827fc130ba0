"""Whether a site's views came through a browser's proxy that colleagues share.

The mark is stored with the views, so that it holds for every process that reads them later, whatever its settings.
"""

from recommender.store.redis.connection import SiteStore


def mark(site: SiteStore) -> None:
    site.redis.set(site.key("shared"), 1)


def is_shared(site: SiteStore) -> bool:
    return bool(site.redis.exists(site.key("shared")))
