"""Changing what the log already holds: sealing reports into blocks, and removing views that are old or erased."""

import time
from collections.abc import Callable

import polars as pl

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, imports, log
from recommender.store.views.blocks import Block, Change
from recommender.store.views.columns import BLOCK_ROWS, packed, unpacked
from recommender.store.views.reported import merge, table_of

# A report in a stream takes several times the room of a view in a block.
SEAL_ENTRIES = 2000
_MONTH = 2_629_746_000_000  # microseconds, on average


def seal(site: SiteStore, *, entries: int = SEAL_ENTRIES) -> None:
    for shard in range(SHARDS):
        if log.length(site, shard) >= entries:
            _rewrite(site, shard, pl.lit(False), lambda _: False, always_seal=True)


def expire(site: SiteStore, months: float) -> bool:
    """Remove what was stored longer ago than this. Return whether there was any."""
    cutoff = time.time_ns() // 1000 - round(months * _MONTH)

    def is_old(block: Block) -> bool:
        # A report is stored no earlier than its view began.
        return (block.first if block.kind == "reports" else block.stored) < cutoff

    if removed := remove(site, pl.col("stored") < cutoff, is_old):
        left = imports.sizes(site)
        for record in imports.listed(site):
            if record.started < cutoff and not left[record.number]:
                imports.forget(site, record.number)
    return bool(removed)


def remove(site: SiteStore, unwanted: pl.Expr, may_hold: Callable[[Block], bool]) -> set[int]:
    """Remove these rows from the streams, and from the blocks that may hold any. Return whose they were."""
    return {visitor for shard in range(SHARDS) for visitor in _rewrite(site, shard, unwanted, may_hold)}


def _rewrite(
    site: SiteStore, shard: int, unwanted: pl.Expr, may_hold: Callable[[Block], bool], *, always_seal: bool = False
) -> set[int]:
    visitors: set[int] = set()

    def sifted(views: pl.DataFrame) -> pl.DataFrame:
        visitors.update(views.filter(unwanted)["visitor"].unique())
        return views.filter(~unwanted)

    def plan(held: list[Block]) -> Change:
        visitors.clear()
        add: dict[Block, bytes] = {}
        gone: list[Block] = []
        for block, views in unpacked(site, filter(may_hold, held)):
            if (kept := sifted(views)).height < views.height:
                gone.append(block)
                add |= packed(kept, shard, block.owner, block.kind, block.stored)
        reports, span = log.read_shard(site, shard)
        kept = sifted(table_of(reports))
        if span is None or not (always_seal or kept.height < len(reports)):
            return Change(add, gone, removes_views=bool(visitors))
        # Filling the newest block up keeps blocks few.
        newest = [block for block in held if block.kind == "reports"][-1:]
        unfilled = [block for block in newest if block.rows < BLOCK_ROWS // 2 and block not in gone]
        sealed = merge(pl.concat([*(views for _, views in unpacked(site, unfilled)), kept]))
        add |= packed(sealed, shard, 0, "reports", log.time_of(span[1]))
        return Change(add, gone + unfilled, span, bool(visitors))

    blocks.change(site, shard, plan)
    return visitors
