"""Finds and erases one visitor's views."""

import time
from collections.abc import Sequence

import polars as pl
from msgspec import Struct, msgpack

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, log, tombstones, upkeep
from recommender.store.views.blocks import Block
from recommender.store.views.columns import unpacked
from recommender.store.views.reported import merge
from recommender.store.views.shard import Shard

_FIRST_VIEWS = 20  # of a remembered visitor: those that can have been open when they asked to be remembered
_MAX_NOTED = 5000  # views; erasing more takes a whole fit


class Erased(Struct, array_like=True):
    """What the models need to forget a visitor. It is stored only until they have."""

    visitor: int
    steps: list[tuple[str, str]]  # each view's source or "", and its page


def views_of(site: SiteStore, visitor: int) -> pl.DataFrame:
    """Return one visitor's views, reading only their shard."""
    theirs = pl.col("visitor") == pl.lit(visitor, pl.UInt64)
    while True:  # a block may be replaced while the others are read
        shard = Shard(visitor % SHARDS).renewed(site)
        found = [views.filter(theirs) for _, views in unpacked(site, shard.blocks)]
        if len(found) == len(shard.blocks):
            return merge(pl.concat([shard.reports.filter(theirs), *found]))


def erase(site: SiteStore, visitor: int, by: tombstones.Eraser = "operator") -> int:
    """Remove a visitor's views, and return how many. The learner then forgets them, and Redis rewrites its files."""
    # First, and even if there are no views: they may all be in a spool, or in an import that is under way.
    tombstones.add_visitor(site, visitor, now := time.time_ns() // 1000, by)
    blocks.interrupt(site, visitor % SHARDS)
    views = views_of(site, visitor)
    if views.is_empty():
        return 0
    if (newest := views["time"][-1]) > now:
        tombstones.add_visitor(site, visitor, newest, by)
    # A view during which they asked to be remembered has reports under another pseudonym too.
    tombstones.add_views(site, views.filter("remembered")["view"].head(_FIRST_VIEWS).to_list(), now)
    unwanted = (pl.col("visitor") == pl.lit(visitor, pl.UInt64)) | pl.col("view").is_in(views["view"].implode())
    times, minute = views["time"], 60_000_000

    def may_hold(block: Block) -> bool:
        near = times.is_between(block.first - minute, block.last + minute).any()
        return block.shard == visitor % SHARDS or (block.kind == "reports" and near)

    steps = views.select(pl.col("source").fill_null(""), "url")
    note = msgpack.encode(Erased(visitor, steps.rows())) if views.height <= _MAX_NOTED else b""
    for pseudonym in {visitor, *upkeep.remove(site, unwanted, may_hold, note)["visitor"]}:
        log.forget_visit(site, pseudonym)
    return views.height


def erased_since(site: SiteStore, before: Sequence[int]) -> tuple[tuple[int, ...], list[Erased]] | None:
    """Return each shard's count of removals, and who was erased since other counts. None if that is not all known."""
    now = blocks.removals_by_shard(site)
    if len(before) != len(now) or any(old > new for old, new in zip(before, now, strict=True)):
        return None
    spans = (range(old + 1, new + 1) for old, new in zip(before, now, strict=True))
    notes = dict.fromkeys(note for shard, span in enumerate(spans) for note in blocks.notes(site, shard, span))
    return None if None in notes else (now, [msgpack.decode(note, type=Erased) for note in filter(None, notes)])
