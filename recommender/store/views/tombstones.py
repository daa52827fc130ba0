"""Tombstones of erased views, so that a spool or a second import cannot bring them back.

A mark is a one-way hash of a pseudonym, with the time up to which its views are refused. It holds no page. The oldest
marks give way to new ones. Anyone can make a visitor's kind, so those are stored apart from the operator's.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.view import View

type Eraser = Literal["operator", "visitor"]

_MOST = 8192  # in one key
_ERASERS: tuple[Eraser, ...] = ("operator", "visitor")
# The first removal lets a full Redis take the marks.
_ADD = """
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[1] - 1)
for at = 3, #ARGV do redis.call('ZADD', KEYS[1], 'GT', ARGV[2], ARGV[at]) end
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[1] - 1)
"""


def _hashed(value: bytes) -> bytes:
    return hashlib.blake2b(value, digest_size=8, person=b"erased").digest()


def of_visitor(visitor: int) -> bytes:
    return _hashed(visitor.to_bytes(8))


def shard_keys(site: SiteStore, shard: int) -> list[str]:
    return [site.shard_key(shard, f"erased:{eraser}") for eraser in _ERASERS]


def all_keys(site: SiteStore) -> list[str]:
    return [site.key("erased:views"), *(key for shard in range(SHARDS) for key in shard_keys(site, shard))]


def add_visitor(site: SiteStore, visitor: int, until: int, by: Eraser) -> None:
    site.redis.eval(_ADD, 1, site.shard_key(visitor % SHARDS, f"erased:{by}"), _MOST, until, of_visitor(visitor))


def add_views(site: SiteStore, views: Collection[bytes], now: int) -> None:
    """Mark views that may also have reports under another pseudonym."""
    site.redis.eval(_ADD, 1, site.key("erased:views"), _MOST, now, *map(_hashed, views))


def any_by_operator(site: SiteStore) -> bool:
    return any(site.redis.exists(site.shard_key(shard, "erased:operator")) for shard in range(SHARDS))


def refused_until(site: SiteStore, shard: int, visitors: Iterable[int]) -> dict[int, int]:
    """For those of a shard's visitors that were erased, the time of the last view that is refused."""
    marks: dict[bytes, int] = {}
    for key in shard_keys(site, shard):
        for mark, until in site.redis.zrange(key, 0, -1, withscores=True):
            marks[mark] = max(marks.get(mark, 0), int(until))
    return {one: marks[mark] for one in visitors if (mark := of_visitor(one)) in marks} if marks else {}


def unmarked_views(site: SiteStore, reports: Sequence[View]) -> list[View]:
    """Leave out the reports of erased views, whichever pseudonym they came under."""
    marked = site.redis.zmscore(site.key("erased:views"), [_hashed(report.view) for report in reports])
    erased = {report.view for report, mark in zip(reports, marked, strict=True) if mark is not None}
    remembered = [report for report in reports if report.remembered]
    for shard in {report.visitor % SHARDS for report in remembered}:
        own = [report for report in remembered if report.visitor % SHARDS == shard]
        for key in shard_keys(site, shard):
            untils = site.redis.zmscore(key, [of_visitor(report.visitor) for report in own])
            erased.update(one.view for one, until in zip(own, untils, strict=True) if until and one.time <= until)
    return [report for report in reports if report.view not in erased]
