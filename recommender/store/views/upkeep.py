"""Compacts the log: seals reports into blocks, and removes views that have expired or were erased."""

from collections.abc import Callable, Sequence
from itertools import chain

import polars as pl

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, imports, log
from recommender.store.views.blocks import Block, Change
from recommender.store.views.columns import BLOCK_ROWS, packed, unpacked
from recommender.store.views.reported import merge
from recommender.store.views.shard import Shard

# A report in a stream takes several times the room of a view in a block.
SEAL_ENTRIES = 2000


def seal(site: SiteStore, *, entries: int = SEAL_ENTRIES) -> None:
    for shard in range(SHARDS):
        if log.length(site, shard) >= entries:
            _rewrite(site, shard, pl.lit(False), lambda _: False, always_seal=True)


def expire(site: SiteStore, cutoff: int, spared: Sequence[tuple[int, int]] = ()) -> int:
    """Remove what was stored before `cutoff`, except between the two times of a `spared` pair. Return how many."""
    stored = pl.col("stored")
    unwanted = pl.all_horizontal(stored < cutoff, *(~stored.is_between(*pair) for pair in spared))
    removed = remove(site, unwanted, lambda block: _may_be_older(block, cutoff))["view"].n_unique()
    if removed:
        left = imports.sizes(site)
        for record in imports.listed(site):
            if record.started < cutoff and not left[record.number]:
                imports.forget(site, record.number)
    return removed


def holds_older(site: SiteStore, cutoff: int) -> bool:
    """Whether any view was stored before `cutoff`."""
    old = unpacked(site, (block for block in blocks.of_site(site) if _may_be_older(block, cutoff)))
    streams = (Shard(number).renewed(site).reports for number in range(SHARDS))
    return any((views["stored"] < cutoff).any() for views in chain((views for _, views in old), streams))


def _may_be_older(block: Block, cutoff: int) -> bool:
    # A report is stored no earlier than its view began.
    return (block.first if block.kind == "reports" else block.stored) < cutoff


def remove(site: SiteStore, unwanted: pl.Expr, may_hold: Callable[[Block], bool], note: bytes = b"") -> pl.DataFrame:
    """Remove these rows from the streams, and from the blocks that may hold any. Return their `view` and `visitor`."""
    return pl.concat(part for shard in range(SHARDS) for part in _rewrite(site, shard, unwanted, may_hold, note))


def _rewrite(
    site: SiteStore,
    shard: int,
    unwanted: pl.Expr,
    may_hold: Callable[[Block], bool],
    note: bytes = b"",
    *,
    always_seal: bool = False,
) -> list[pl.DataFrame]:
    removed: list[pl.DataFrame] = []

    def wanted(views: pl.DataFrame) -> pl.DataFrame:
        removed.append(views.filter(unwanted).select("view", "visitor"))
        return views.filter(~unwanted)

    def plan(held: list[Block]) -> Change:
        removed.clear()
        add: dict[Block, bytes] = {}
        gone: list[Block] = []
        for block, views in unpacked(site, filter(may_hold, held)):
            if (left := wanted(views)).height < views.height:
                gone.append(block)
                add |= packed(left, shard, block.owner, block.kind, block.stored)
        stream = Shard(shard).renewed(site)
        left = wanted(stream.reports)
        removes_views = any(part.height for part in removed)
        if not stream.first or not (always_seal or left.height < stream.reports.height):
            return Change(add, gone, None, removes_views, note)
        # Filling the newest block up keeps blocks few.
        newest = [block for block in held if block.kind == "reports"][-1:]
        unfilled = [block for block in newest if block.rows < BLOCK_ROWS // 2 and block not in gone]
        sealed = merge(pl.concat([*(views for _, views in unpacked(site, unfilled)), left]))
        stored = int(stream.last.partition(b"-")[0]) * 1000  # an entry's id begins with its time in milliseconds
        add |= packed(sealed, shard, 0, "reports", stored)
        return Change(add, gone + unfilled, (stream.first, stream.last), removes_views, note)

    blocks.change(site, shard, plan)
    return removed
