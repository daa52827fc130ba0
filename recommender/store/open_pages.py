"""Looks up which pages are open, and so are stored unmasked. `recommender.masking` explains the rule."""

import hashlib
from collections.abc import Collection, Iterable
from itertools import batched

from recommender.masking.pages import OpenPages, Part
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore

_POPULAR = "popular"  # a hash of each page or family that many visitors opened, and the import that showed it
_AT_ONCE = 1000


def among(site: SiteStore, parts: Collection[Part]) -> OpenPages:
    """Return what is open of the pages and families that these parts belong to."""
    pages, linked, popular = {page for part in parts for page in part.pages}, set(), set()
    for batch in batched(pages, _AT_ONCE):
        linked |= catalog.reached_among(site, batch)
    for batch in batched(pages | {part.family for part in parts if part.family}, _AT_ONCE):
        marks = site.redis.hmget(site.key(_POPULAR), [_digest(name) for name in batch])
        popular |= {name for name, mark in zip(batch, marks, strict=True) if mark}
    return OpenPages(linked, popular)


def add_popular(site: SiteStore, pages: Iterable[str], number: int) -> None:
    for batch in batched(pages, _AT_ONCE):
        site.redis.hset(site.key(_POPULAR), mapping=dict.fromkeys(map(_digest, batch), number))


def forget_popular(site: SiteStore, number: int) -> None:
    """Forget the pages that one import showed to be popular."""
    own = [digest for digest, by in site.redis.hscan_iter(site.key(_POPULAR), count=_AT_ONCE) if int(by) == number]
    for batch in batched(own, _AT_ONCE):
        site.redis.hdel(site.key(_POPULAR), *batch)


def _digest(page: str) -> bytes:
    return hashlib.blake2b(page.encode(), digest_size=12).digest()
