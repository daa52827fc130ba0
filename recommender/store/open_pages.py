"""Which pages are open, and so are stored with their ids. `recommender.masking` has the idea."""

import hashlib
from collections.abc import Iterable
from itertools import batched

from recommender.store import catalog
from recommender.store.redis.connection import SiteStore

_POPULAR = "popular"  # a hash of each page that many visitors opened, and the import that showed it
_AT_ONCE = 1000


def among(site: SiteStore, pages: Iterable[str]) -> set[str]:
    found = set()
    for batch in batched(pages, _AT_ONCE):
        popular = site.redis.hmget(site.key(_POPULAR), [_digest(page) for page in batch])
        found |= catalog.reached_among(site, batch) | {page for page, by in zip(batch, popular, strict=True) if by}
    return found


def add_popular(site: SiteStore, pages: Iterable[str], number: int) -> None:
    for batch in batched(pages, _AT_ONCE):
        site.redis.hset(site.key(_POPULAR), mapping=dict.fromkeys(map(_digest, batch), number))


def forget_popular(site: SiteStore, number: int) -> None:
    """Forget the pages that one import showed to be popular."""
    own = [digest for digest, by in site.redis.hscan_iter(site.key(_POPULAR), count=_AT_ONCE) if int(by) == number]
    for batch in batched(own, _AT_ONCE):
        site.redis.hdel(site.key(_POPULAR), *batch)


def copy_popular(source: SiteStore, target: SiteStore) -> None:
    for batch in batched(source.redis.hscan_iter(source.key(_POPULAR), count=_AT_ONCE), _AT_ONCE):
        target.redis.hset(target.key(_POPULAR), mapping=dict(batch))


def _digest(page: str) -> bytes:
    return hashlib.blake2b(page.encode(), digest_size=12).digest()
