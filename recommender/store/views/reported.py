"""The views that the tracker reported, from the streams and from the blocks into which those are sealed."""

from collections.abc import Callable, Sequence

import polars as pl

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, log
from recommender.store.views.blocks import Block
from recommender.store.views.columns import SCHEMA, unpacked
from recommender.store.views.imported import oldest_first
from recommender.view import FIELDS, View

_MERGES: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "first": lambda column: column.first(),
    "highest": lambda column: column.max(),
    "longest": lambda column: column.get(column.list.len().arg_max()),
    "with the visitor": lambda column: column.get(pl.col("remembered").arg_max()),
}
_NONE = pl.DataFrame(schema=SCHEMA)
_MAX_CHUNKS = 100


def table_of(reports: Sequence[View]) -> pl.DataFrame:
    return pl.DataFrame({name: [getattr(report, name) for report in reports] for name in SCHEMA}, SCHEMA)


def merge(reports: pl.DataFrame) -> pl.DataFrame:
    """Merge the reports of each view, so that a repeat or a late copy changes nothing.

    Totals only grow, and all else is as first reported. The visitor may change once: to a remembered one.
    """
    return _merged([reports])


def _merged(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Merge several tables of reports. It empties `parts`, so that a large log is in memory once."""
    ids = pl.concat([part["view"] for part in parts])
    repeated = ids.is_duplicated()
    again, at = [], 0
    for number, part in enumerate(parts):
        mask, at = repeated.slice(at, part.height), at + part.height
        again.append(part.filter(mask))
        parts[number] = part.filter(~mask)
    rules = [_MERGES[field.rule.merge](pl.col(field.name)) for field in FIELDS if field.name != "view"]
    merged = pl.concat(again).sort("stored").group_by("view").agg(rules)
    parts.append(merged.select(SCHEMA.names()))
    return oldest_first(parts, ties="view")


class ReportedViews:
    """The reported views of a site, kept up to date by reading only what is new, unless views were removed."""

    def __init__(self, site: SiteStore) -> None:
        self.views = _NONE
        self.removals = 0
        self._site = site
        self._positions: dict[int, bytes] = {}
        self._seen: set[Block] = set()

    def refresh(self) -> bool:
        # Nothing is changed until the end, since a read may fail half way.
        removals = blocks.removals(self._site)
        afresh = removals != self.removals
        views, before, seen = (_NONE, {}, set()) if afresh else (self.views, self._positions, self._seen)
        positions = dict(before)
        new = [table_of(batch) for batch in log.read(self._site, positions)]
        # After the streams: what was sealed out of one meanwhile is in a block by now.
        listed: set[Block] = set()
        for shard in range(SHARDS):
            read_up_to = log.time_of(before.get(shard, b"0"))
            while True:
                held = [block for block in blocks.of_shard(self._site, shard) if block.kind == "reports"]
                wanted = [block for block in held if block.stored >= read_up_to and block not in seen]
                found = [table for _, table in unpacked(self._site, wanted)]
                if len(found) == len(wanted):
                    break
            new += found
            listed.update(held)
        changed = afresh or bool(new)
        self.views = _with(views, new) if new else views
        self._positions, self._seen, self.removals = positions, listed, removals
        return changed


def _with(views: pl.DataFrame, new: list[pl.DataFrame]) -> pl.DataFrame:
    """Add new reports to the views. Only the end of the table is merged and sorted again."""
    if views.is_empty():
        return _merged(new)
    added = pl.concat(new)
    touched = views.select("view", "time").filter(pl.col("view").is_in(added["view"].implode()))
    untouched = views["time"].search_sorted(pl.concat([touched["time"], added["time"]]).sort()[0], side="left")
    whole = pl.concat([views.head(untouched), _merged([views.slice(untouched), added])], rechunk=False)
    return whole.rechunk() if whole.n_chunks() > _MAX_CHUNKS else whole
