"""Finds the lines that an earlier import holds under another id, and the visitors who were erased under another name.

A view's id derives from its visitor, and a line may offer several: the addresses of its hops, or a user's id beside a
browser's. Another release or another `--format` may have taken any of these aliases. So a line is skipped if an import
holds a view of one at the same time, and a visitor is refused if one was erased.

0.1.0 also misread times and URLs, so nothing shows which lines its imports hold. Their whole span is skipped.
"""

from collections.abc import Callable

import polars as pl

from recommender.importing.distinct import mapped
from recommender.importing.requests import first_address
from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, imports, tombstones
from recommender.store.views.blocks import Block
from recommender.store.views.columns import unpacked
from recommender.view import DAY_US, SECOND_US, ZONE_SECONDS

_WIDEST_ZONE = ZONE_SECONDS * SECOND_US


def visitor_of_log(address: pl.Expr, agent: pl.Expr) -> pl.Expr:
    return pl.concat_str(address, agent, separator=" ", ignore_nulls=True)


class EarlierImports:
    """Looks up rows by their `aliases`: a log's addresses, or ids with one to a line. `visitor` is still text."""

    def __init__(self, site: SiteStore, pseudonym: Callable[[str], int]) -> None:
        self.erased: dict[int, int] = {}  # for each visitor with an erased alias, the last time that is refused
        self._site = site
        self._pseudonym = pseudonym
        self._blocks = [block for block in blocks.of_site(site) if block.kind != "reports"]
        self._spans = _spans(site, self._blocks)
        self._has_erasures = tombstones.any_by_operator(site)
        self._held = pl.DataFrame(schema={"key": pl.UInt64, "holder": pl.Int64})
        self._loaded: set[Block] = set()

    def holders(self, rows: pl.DataFrame, *, is_log: bool) -> pl.Series:
        """Return for each row the import that may hold it under another id, or null."""
        holders = rows.select(self._in_a_span().alias("holder")).to_series()
        first, last = rows.select(first=pl.min("time"), last=pl.max("time")).row(0)
        near = {block for block in self._blocks if rows.height and block.first <= last and block.last >= first}
        rows = rows.with_row_index("row").filter(pl.col("aliases").ne_missing(pl.col("address")) | (not is_log))
        if not near or (others := self._aliases(rows, is_log, pl.col("agent"))).is_empty():
            return holders
        loaded = unpacked(self._site, near - self._loaded, ["visitor", "time"])
        parts = (views.select(_view_key("visitor"), holder=pl.lit(block.owner, pl.Int64)) for block, views in loaded)
        self._held, self._loaded = pl.concat([self._held, *parts]), self._loaded | near
        found = others.select("row", _view_key("alias")).join(self._held, "key").sort("row")
        return holders.scatter(found["row"], found["holder"])

    def note_erasures(self, rows: pl.DataFrame, *, is_log: bool) -> None:
        if not self._has_erasures:
            return
        rows, agent = rows.select("visitor", "aliases", "agent").unique(), pl.col("agent")
        # The agent may have been missed, or left as CloudFront escapes it.
        spellings = (pl.lit(None, pl.String), *(agent.str.replace_all(" ", space) for space in (" ", "%20", "%2520")))
        others = pl.concat(self._aliases(rows, is_log, one) for one in spellings)
        for (shard,), part in others.group_by(pl.col("alias") % SHARDS):
            refused = tombstones.refused_until(self._site, shard, part["alias"].unique())
            erased = part.filter(pl.col("alias").is_in(pl.Series(refused.keys(), dtype=pl.UInt64).implode()))
            for name, alias in erased.select("visitor", "alias").rows():
                visitor = self._pseudonym(name)
                self.erased[visitor] = max(self.erased.get(visitor, 0), refused[alias])

    def _aliases(self, rows: pl.DataFrame, is_log: bool, agent: pl.Expr) -> pl.DataFrame:
        """Repeat each row for every pseudonym but its own that it could have had, as `alias`."""
        rows = rows.select(pl.selectors.by_name("row", "time", "visitor", "aliases", "agent", require_all=False))
        alias = pl.col("aliases")
        rows = rows.with_columns(alias.str.extract_all("[^, ]+" if is_log else ".+")).explode("aliases")
        if is_log:
            alias = visitor_of_log(first_address(alias), agent)
        rows = rows.drop_nulls("aliases").with_columns(alias=alias).filter(pl.col("alias") != pl.col("visitor"))
        return rows.with_columns(mapped(rows["alias"], self._pseudonym, pl.UInt64()))

    def _in_a_span(self) -> pl.Expr:
        time, holders = pl.col("time"), []
        for number, (first, last) in self._spans.items():
            # Of a time that is written in parts, 0.1.0 lost the zone, or all but the date.
            widened = time.is_between(first - _WIDEST_ZONE, last + _WIDEST_ZONE + (0 if last % DAY_US else DAY_US))
            inside = time.is_between(first, last + SECOND_US, "left") | (widened & pl.col("in_parts").is_not_null())
            holders.append(pl.when(inside).then(pl.lit(number, pl.Int64)))
        return pl.coalesce(*holders, pl.repeat(None, pl.len(), dtype=pl.Int64))


def _spans(site: SiteStore, held: list[Block]) -> dict[int, tuple[int, int]]:
    """Return the times of the first and last view of each import that 0.1.0 made. An export keeps its ids."""
    spans = {}
    for record in imports.listed(site):
        own = [block for block in held if block.owner == record.number and block.kind == "requests"]
        if own and record.reading == 1:
            spans[record.number] = min(block.first for block in own), max(block.last for block in own)
    return spans


def _view_key(visitor: str) -> pl.Expr:
    return pl.struct(visitor=visitor, time="time").hash().alias("key")
