"""Whether a site's views came through a browser's proxy that colleagues share, and what is fetched for whom.

The mark is stored with the views, so that it holds for every process that reads them later, whatever its settings.
"""

from collections.abc import Container, Sequence

import msgspec

from recommender.store.redis.connection import SiteStore

STARTS = ""  # stands for the start pages, whose neighbours are fetched for nobody


def mark(site: SiteStore) -> None:
    site.redis.set(site.key("shared"), 1)


def is_shared(site: SiteStore) -> bool:
    return bool(site.redis.exists(site.key("shared")))


def set_neighbours(site: SiteStore, page: str, neighbours: Sequence[str]) -> None:
    """Record the pages that are fetched for whoever opens a page. That they are in the catalog tells of nobody else."""
    site.redis.hset(site.key("neighbours"), page, msgspec.msgpack.encode(neighbours))


def neighbours(site: SiteStore, pages: Sequence[str]) -> set[str]:
    """Return the neighbours of some pages, and those of the start pages."""
    found = site.redis.hmget(site.key("neighbours"), [STARTS, *pages])
    return {page for raw in found if raw for page in msgspec.msgpack.decode(raw)}


def keep_neighbours(site: SiteStore, viewed: Container[str]) -> None:
    """Forget the record of any page that no stored view names."""
    pages = (page.decode() for page in site.redis.hkeys(site.key("neighbours")))
    if gone := [page for page in pages if page != STARTS and page not in viewed]:
        site.redis.hdel(site.key("neighbours"), *gone)
