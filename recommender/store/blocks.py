"""Blocks: compressed tables of views, in one hash for each shard. `columns.py` reads and writes their bytes.

A block never changes. It is replaced by another, so a reader learns what is new or gone from the labels alone.
"""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, json
from redis import WatchError

from recommender.store.connection import SHARDS, SiteStore

# Views are complete. Requests lack what `importing/estimates.py` works out when they are read.
type Kind = Literal["views", "requests"]


class Block(Struct, frozen=True, order=True, array_like=True):
    """A block's label, which is also its field in the hash. Blocks sort in the order in which they were written."""

    stored: int  # in microseconds since 1970, as are `first` and `last`
    part: int
    shard: int
    owner: int  # the number of the import
    kind: Kind
    rows: int
    first: int  # the time of its oldest view
    last: int
    token: str  # random, so that a rewritten block is a new one


class Change(NamedTuple):
    add: Mapping[Block, bytes] = {}
    remove: Iterable[Block] = ()


_decode = json.Decoder(Block).decode


def _key(site: SiteStore, shard: int) -> str:
    return site.shard_key(shard, "blocks")


def exist(site: SiteStore) -> bool:
    return any(site.redis.exists(_key(site, shard)) for shard in range(SHARDS))


def of_shard(site: SiteStore, shard: int) -> list[Block]:
    return sorted(map(_decode, site.redis.hkeys(_key(site, shard))))


def of_site(site: SiteStore) -> list[Block]:
    return [block for shard in range(SHARDS) for block in of_shard(site, shard)]


def load(site: SiteStore, block: Block) -> bytes | None:
    """None if the block has gone since it was listed."""
    content: bytes | None = site.redis.hget(_key(site, block.shard), json.encode(block))
    return content


def change(site: SiteStore, shard: int, plan: Callable[[list[Block]], Change]) -> None:
    """Apply, all at once, what `plan` makes of a shard's blocks. If another writer gets in first, plan again."""
    key = _key(site, shard)
    while True:
        with site.redis.pipeline(transaction=True) as pipe, contextlib.suppress(WatchError):
            pipe.watch(key)
            planned = plan(of_shard(site, shard))
            pipe.multi()
            for block in planned.remove:
                pipe.hdel(key, json.encode(block))
            for block, content in planned.add.items():
                pipe.hset(key, json.encode(block), content)
            pipe.execute()
            return


def remove(site: SiteStore, unwanted: Callable[[Block], bool]) -> None:
    for shard in range(SHARDS):
        change(site, shard, lambda held: Change(remove=filter(unwanted, held)))
