"""The views in a site's blocks, with their estimates, kept up to date by reading only the blocks that are new."""

from itertools import groupby

import polars as pl

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.blocks import Block
from recommender.store.views.columns import SCHEMA, completed, unpacked
from recommender.store.views.estimates import with_estimates, without_estimates
from recommender.view import FIELDS, Reported

# A log has none of what the tracker reports, and leaving those columns out saves memory.
_OF_REQUESTS = ["cached", *(field.name for field in FIELDS if not isinstance(field.rule, Reported))]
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
        held = [block for block in blocks.of_site(self._site) if block.kind != "reports"]
        if self._read == set(held):
            return False
        # Rows do not say which block they came from, so when one has gone the rest are read again.
        read, rows = (self._read, self._rows) if self._read <= set(held) else (set(), _NONE)
        parts, changed = [_NONE], [_NONE["visitor"]]
        for _, new in groupby((block for block in held if block not in read), lambda block: block.shard):
            added = [
                views.with_columns(estimated=block.kind == "requests") for block, views in unpacked(self._site, new)
            ]
            # A new request changes the estimates of its own visitor, and of no other.
            changed.append(visitors := pl.concat([_NONE, *added])["visitor"].unique())
            parts.append(_estimated(pl.concat([rows.filter(pl.col("visitor").is_in(visitors.implode())), *added])))
        if rows.height:
            parts.append(rows.filter(~pl.col("visitor").is_in(pl.concat(changed).implode())))
        self._rows, self._read = oldest_first(parts), set(held)
        return True


def _estimated(rows: pl.DataFrame) -> pl.DataFrame:
    requests = without_estimates(rows.filter("estimated").select(_OF_REQUESTS))
    views = completed(with_estimates(requests)).with_columns(estimated=True)
    return pl.concat([rows.filter(~pl.col("estimated")), views])


def oldest_first(parts: list[pl.DataFrame], ties: str = "visitor") -> pl.DataFrame:
    """Join tables and sort them by time, then by `ties`, stably. It empties `parts`.

    Going column by column needs half the memory of a plain sort.
    """
    rows = pl.concat(parts, rechunk=False).clone()  # of one part, concat returns that very table
    parts.clear()
    order = rows.select(pl.arg_sort_by("time", ties, maintain_order=True)).to_series()
    return pl.DataFrame([_gathered(rows.drop_in_place(name), order) for name in rows.columns])


def _gathered(column: pl.Series, order: pl.Series) -> pl.Series:
    # A log leaves half of the columns blank, and those are the same in any order.
    blank = column.null_count() == len(column) or (column.dtype == pl.List and not column.list.len().sum())
    return column if blank else column.rechunk().gather(order)
