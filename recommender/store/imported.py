"""The views in a site's blocks, with their estimates, kept up to date by reading only the blocks that are new."""

from itertools import groupby

import polars as pl

from recommender.importing.estimates import with_estimates, without_estimates
from recommender.store import blocks
from recommender.store.blocks import Block
from recommender.store.columns import SCHEMA, unpacked
from recommender.store.connection import SHARDS, SiteStore

_NONE = pl.DataFrame(schema={**SCHEMA, "estimated": pl.Boolean()})


class ImportedViews:
    def __init__(self, site: SiteStore) -> None:
        self._site = site
        self._read: set[Block] = set()
        self._rows = _NONE

    @property
    def views(self) -> pl.DataFrame:
        return self._rows.drop("estimated")

    def refresh(self) -> bool:
        held = blocks.of_site(self._site)
        if self._read == set(held):
            return False
        # Rows do not say which block they came from, so when one has gone the rest are read again.
        read, rows = (self._read, self._rows) if self._read <= set(held) else (set(), _NONE)
        parts = []
        for shard, new in groupby((block for block in held if block not in read), lambda block: block.shard):
            parts.append(self._extended(rows.filter(pl.col("visitor") % SHARDS == shard), list(new)))
        touched = list({block.shard for block in held if block not in read})
        parts.append(rows.filter(~(pl.col("visitor") % SHARDS).is_in(touched)))
        self._rows, self._read = oldest_first(parts), set(held)
        return True

    def _extended(self, rows: pl.DataFrame, new: list[Block]) -> pl.DataFrame:
        added = (views.with_columns(estimated=block.kind == "requests") for block, views in unpacked(self._site, new))
        rows = pl.concat([rows, *added])
        requests = without_estimates(rows.filter("estimated"))
        return pl.concat([rows.filter(~pl.col("estimated")), with_estimates(requests)])


def oldest_first(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """One table, in which a visitor's views with equal times keep their order. It empties `parts`.

    Going column by column needs half the memory of a plain sort.
    """
    rows = pl.concat(parts, rechunk=False)
    parts.clear()
    order = rows.select(pl.arg_sort_by("time", "visitor", maintain_order=True)).to_series()
    return pl.DataFrame([rows.drop_in_place(name).rechunk().gather(order) for name in rows.columns])
