"""Knows the lines that 0.1.0 imported under another id.

A view's id derives from its visitor, time and URL. 0.1.0 read some lines differently: it took a balancer's address,
left an agent escaped, or lost a time's zone. For those, the readers also give what it took, so that importing the file
again neither doubles its views nor brings back those that were erased.
"""

from functools import cached_property

import polars as pl

from recommender.importing.distinct import repeats
from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, ids, imports, marks
from recommender.store.views.columns import unpacked

FIELDS = ("former_visitor", "former_time", "former_content")


class FormerViews:
    def __init__(self, site: SiteStore) -> None:
        self._site = site

    def judged(self, views: pl.DataFrame) -> pl.DataFrame:
        """Replace FIELDS by `former_owner`, the import that holds a view under another id, and `was_erased`."""
        rest = views.drop(FIELDS, strict=False)
        if FIELDS[0] not in views or not views[FIELDS[0]].count():
            return rest.with_columns(former_owner=pl.lit(None, pl.Int64), was_erased=False)
        visitor, time, content = (views[name].fill_null(0) for name in FIELDS)
        repeat = repeats(views.select("file", *FIELDS))
        held = self._held
        owner = (
            ids.derived(visitor, time, content, repeat).hash().replace_strict(held["view"], held["owner"], default=None)
        )
        refused: dict[int, int] = {}
        for (shard,), part in visitor.unique().to_frame("visitor").group_by(pl.col("visitor") % SHARDS):
            refused |= marks.refused_until(self._site, shard, part["visitor"])
        until = visitor.replace_strict(
            pl.Series(refused.keys(), dtype=pl.UInt64), list(refused.values()), default=None, return_dtype=pl.Int64
        )
        return rest.with_columns(former_owner=owner.cast(pl.Int64), was_erased=(time <= until).fill_null(False))

    @cached_property
    def _held(self) -> pl.DataFrame:
        """A hash of the id of each view that 0.1.0 imported, and its import."""
        old = {record.number for record in imports.listed(self._site) if record.reading == 1}
        wanted = (block for block in blocks.of_site(self._site) if block.owner in old)
        parts = [
            views.select(pl.col("view").hash(), owner=pl.lit(block.owner, pl.Int64))
            for block, views in unpacked(self._site, wanted)
        ]
        return pl.concat([pl.DataFrame(schema={"view": pl.UInt64, "owner": pl.Int64}), *parts]).unique("view")
