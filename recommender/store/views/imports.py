"""The list of a site's imports. Each owns the blocks that it added."""

import time
from collections import Counter
from itertools import batched

from msgspec import Struct, json
from msgspec.structs import replace

from recommender.errors import FootpathError
from recommender.site import known_as
from recommender.store import catalog, open_pages
from recommender.store.redis.connection import SHARDS, SiteStore, Store
from recommender.store.views import blocks, log, tombstones
from recommender.store.views.blocks import Change

# Where views wait that were imported before anything named their site.
UNNAMED = "unnamed.invalid"
_REPLACE = """
if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end
"""


class Import(Struct):
    number: int
    started: int  # in microseconds since 1970
    files: list[str]
    finished: bool = False
    shared: dict[int, int] = {}  # how many of its views each earlier import had already added
    undone: bool = False  # its views are being removed, so it may add no more
    reading: int = 1  # 1 is how 0.1.0 read files, which gave some views other ids than they get now


def begin(site: SiteStore, files: list[str]) -> Import:
    record = Import(site.redis.incr(site.key("last-import")), time.time_ns() // 1000, files, reading=2)
    site.redis.hset(site.key("imports"), record.number, json.encode(record))
    return record


def check_wanted(site: SiteStore, number: int) -> None:
    """Raise if the import has been undone."""
    found = site.redis.hget(site.key("imports"), number)
    if found is None or json.decode(found, type=Import).undone:
        raise FootpathError(f"Import {number} was undone while it ran, so none of it is kept.")


def finish(site: SiteStore, begun: Import, shared: dict[int, int]) -> None:
    finished = replace(begun, finished=True, shared=shared)
    site.redis.eval(_REPLACE, 1, site.key("imports"), begun.number, json.encode(begun), json.encode(finished))
    check_wanted(site, begun.number)


def forget(site: SiteStore, number: int) -> None:
    open_pages.forget_popular(site, number)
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
    """Remove an import's views, and stop it if it is still running."""
    for record in listed(site):
        if record.number == number:
            undone = json.encode(replace(record, finished=False, undone=True))
            site.redis.write_even_if_full("HSET", site.key("imports"), number, undone)
    for shard in range(SHARDS):
        blocks.interrupt(site, shard)
    blocks.remove(site, lambda block: block.owner == number)
    # Last, so that an interrupted undo can be repeated.
    forget(site, number)


def waiting_for(store: Store, name: str) -> str | None:
    """Return the site whose imports should move to the site `name`, if there is one.

    That is the unnamed site if it is the only other one, or the same host with or without `www.` if that was never
    served. `name` itself must have no imports.
    """
    names = store.site_names()
    if name in names and listed(store.site(name)):
        return None
    if set(names) - {name} == {UNNAMED}:
        return UNNAMED
    if (twin := store.site(known_as(name, names))).name == name or catalog.status(twin):
        return None
    is_tracked = any(log.length(twin, shard) for shard in range(SHARDS)) or 0 in sizes(twin)
    return None if is_tracked else twin.name


def name_site(store: Store, name: str) -> str | None:
    """Move to `name` the imports of the site that is `waiting_for` it, and return that site's name."""
    if (waiting := waiting_for(store, name)) is None:
        return None
    old, site = store.site(waiting), store.site(name)
    _copy(old, site)
    store.redis.write_safely([("SADD", "footpath:sites", name), ("SREM", "footpath:sites", waiting)])
    blocks.remove(old, lambda block: True)
    parts = "imports", "last-import", "snapshot", "scrubbed", "timeline", "retention", "popular"
    counters = (old.shard_key(shard, part) for shard in range(SHARDS) for part in ("removals", "interruptions"))
    for key in (*tombstones.all_keys(old), *map(old.key, parts), *counters):
        store.redis.delete(key)
    return waiting


def _copy(old: SiteStore, new: SiteStore) -> None:
    """Copy a site's imports. Their list comes last, so that a copy that was interrupted is begun again."""
    client = new.redis
    client.set(new.key("last-import"), client.get(old.key("last-import")) or 0)
    for source, target in zip(tombstones.all_keys(old), tombstones.all_keys(new), strict=True):
        if marks := client.zrange(source, 0, -1, withscores=True):
            client.zadd(target, dict(marks), gt=True)
    if months := client.get(old.key("retention")):
        client.set(new.key("retention"), months, nx=True)
    for shard in range(SHARDS):
        _copy_shard(old, new, shard)
    for part in ("popular", "imports"):
        for batch in batched(client.hscan_iter(old.key(part), count=1000), 1000):
            client.hset(new.key(part), mapping=dict(batch))


def _copy_shard(old: SiteStore, new: SiteStore, shard: int) -> None:
    held = {block: content for block in blocks.of_shard(old, shard) if (content := blocks.load(old, block))}
    blocks.change(new, shard, lambda _: Change(add=held))
