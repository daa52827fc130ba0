"""The list of a site's imports. Each owns the blocks that it added."""

import time
from collections import Counter

from msgspec import Struct, json

from recommender.store.redis.connection import SHARDS, SiteStore, Store
from recommender.store.redis.durability import rewrite_files_soon
from recommender.store.views import blocks
from recommender.store.views.blocks import Change

# Where views wait that were imported before anything named their site.
UNNAMED = "unnamed.invalid"


class Import(Struct):
    number: int
    started: int  # in microseconds since 1970
    files: list[str]
    finished: bool = False
    shared: dict[int, int] = {}  # how many of its views each earlier import had already added


def begin(site: SiteStore, files: list[str]) -> Import:
    record = Import(site.redis.incr(site.key("last-import")), time.time_ns() // 1000, files)
    save(site, record)
    return record


def save(site: SiteStore, record: Import) -> None:
    site.redis.hset(site.key("imports"), record.number, json.encode(record))


def forget(site: SiteStore, number: int) -> None:
    site.redis.hdel(site.key("imports"), number)


def listed(site: SiteStore) -> list[Import]:
    records = (json.decode(record, type=Import) for record in site.redis.hvals(site.key("imports")))
    return sorted(records, key=lambda record: record.number)


def sizes(site: SiteStore) -> Counter[int]:
    """The number of views that each import holds."""
    views: Counter[int] = Counter()
    for block in blocks.of_site(site):
        views[block.owner] += block.rows
    return views


def undo(site: SiteStore, number: int) -> None:
    blocks.remove(site, lambda block: block.owner == number)
    # Last, so that an interrupted undo can be repeated.
    forget(site, number)
    rewrite_files_soon(site.redis)


def would_name_site(store: Store, name: str) -> bool:
    """Whether the unnamed site's imports must be `name`'s: there is no other site, and `name` has no imports."""
    names = store.site_names()
    return set(names) - {name} == {UNNAMED} and not (name in names and listed(store.site(name)))


def name_site(store: Store, name: str) -> bool:
    """Move the unnamed site's imports to `name` if `would_name_site` says so, and return whether it did."""
    if not would_name_site(store, name):
        return False
    unnamed, site = store.site(UNNAMED), store.site(name)
    site.redis.set(site.key("last-import"), unnamed.redis.get(unnamed.key("last-import")) or 0)
    for shard in range(SHARDS):
        _copy_shard(unnamed, site, shard)
    for record in listed(unnamed):
        save(site, record)
    store.redis.write_safely([("SADD", "footpath:sites", name), ("SREM", "footpath:sites", UNNAMED)])
    blocks.remove(unnamed, lambda block: True)
    for part in ("imports", "last-import", "snapshot"):
        store.redis.delete(unnamed.key(part))
    for shard in range(SHARDS):
        store.redis.delete(unnamed.shard_key(shard, "removals"))
    return True


def _copy_shard(source: SiteStore, target: SiteStore, shard: int) -> None:
    held = {block: content for block in blocks.of_shard(source, shard) if (content := blocks.load(source, block))}
    blocks.change(target, shard, lambda _: Change(add=held))
