"""Keeps views on disk, by shard, until every file has been read, and then stores those that are new."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import polars as pl

from recommender.importing.masking import Masker
from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, imports, tombstones
from recommender.store.views.blocks import Block, Change, Kind
from recommender.store.views.columns import SCHEMA, derived_ids, packed, unpacked
from recommender.store.views.estimates import with_estimates
from recommender.urls import UrlRules
from recommender.view import IGNORED, crowd_of

_ROWS_AT_ONCE = 60_000
_THREADS = 2  # each holds a shard in memory
_TRACKER = 0  # no import has this number
# `place` is a hash of an address and a day, which only this import can make. It is null in a table.
_CROWD_KEYS = ("place", "visitor", "page")
_PAGE = pl.col("url").hash()


class Added(NamedTuple):
    views: int
    visitors: int
    shared: Counter[int]  # how many of the others each import holds
    skipped: Counter[int]  # how many each import may hold under other ids
    erased: int = 0


class Staging:
    """An import's views on disk. Call `add` for each chunk, then `rewrite` once or more, and `store`."""

    def __init__(self, folder: Path, rules: UrlRules) -> None:
        self.masker = Masker(rules)
        self.rows = 0
        self.has_exports = False
        self._folder = folder
        self._crowds = pl.DataFrame()
        self._waiting: dict[Kind, list[pl.DataFrame]] = defaultdict(list)
        self._files: dict[Kind, dict[int, list[Path]]] = {"requests": {}, "views": {}}  # by shard

    def add(self, views: pl.DataFrame, file_number: int) -> None:
        kind: Kind = "views" if "view" in views else "requests"
        if kind == "requests":
            self.masker.count(views)
        if views.height:
            self._waiting[kind].append(views.with_columns(file=pl.lit(file_number, pl.UInt32)))
        self.rows += views.height
        self.has_exports |= kind == "views"
        if kind == "views" or sum(map(len, self._waiting.get(kind, ()))) >= _ROWS_AT_ONCE:
            self._write()

    def _write(self) -> None:
        for kind, tables in self._waiting.items():
            views = pl.concat(tables, how="diagonal").with_columns(shard=pl.col("visitor") % SHARDS)
            for (shard,), part in views.partition_by("shard", as_dict=True, include_key=False).items():
                self._files[kind].setdefault(shard, []).append(self._saved(part, f"{kind}-{shard}-{self.rows}"))
        self._waiting.clear()

    def _saved(self, views: pl.DataFrame, name: str) -> Path:
        views.write_parquet(path := self._folder / f"{name}.parquet", compression="lz4", statistics=False)
        return path

    def rewrite(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
        """Replace each shard's requests by what `change`, in any thread, makes of them. They become one file."""
        self._write()

        def replace(shard: int, paths: list[Path]) -> None:
            views = change(_load(paths))
            while paths:
                paths.pop().unlink()
            paths.append(self._saved(views, f"requests-{shard}"))

        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(replace, self._files["requests"].keys(), self._files["requests"].values()))

    def logged(self) -> list[pl.LazyFrame]:
        """Return each shard's requests that came from a log. Those of a table have no `place`."""
        return [pl.scan_parquet(paths, glob=False).drop_nulls("place") for paths in self._files["requests"].values()]

    def store(self, site: SiteStore, owner: int | None, reported: pl.Series, erased: dict[int, int]) -> list[Added]:
        """Add what is new, or with no `owner` only count it.

        `reported` has the tracker's view ids. `erased` refuses visitors up to a time, as the store's marks do.
        """
        self.masker.decide(site)
        if logged := self.logged():
            self._crowds = _crowds_in(logged)
        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(lambda shard: self._store(site, shard, owner, reported, erased), range(SHARDS)))

    def _store(
        self, site: SiteStore, shard: int, owner: int | None, reported: pl.Series, erased: dict[int, int]
    ) -> Added:
        staged = {kind: _load(files[shard]) for kind, files in self._files.items() if shard in files}
        skipped: Counter[int] = Counter()
        if (requests := staged.pop("requests", None)) is not None:  # an export was masked when it was first stored
            # An import may have expired, or been undone, since the files were read.
            is_held = pl.col("holder").is_in(list(imports.sizes(site)) if requests["holder"].count() else [])
            skipped.update(dict(requests.filter(is_held)["holder"].value_counts().iter_rows()))
            if (requests := requests.remove(is_held).drop("holder")).height:
                staged["requests"] = self.masker.mask(_with_crowds(requests, self._crowds))
        added = Added(0, 0, Counter(), skipped)

        def plan(held: list[Block]) -> Change:
            nonlocal added
            if owner is not None:
                imports.check_wanted(site, owner)
            wanted = {kind: _not_erased(site, shard, views, erased) for kind, views in staged.items()}
            known = pl.concat(
                [self._known(site, held, staged), reported.to_frame("view").with_columns(_owner(_TRACKER))]
            )
            shared: Counter[int] = Counter()
            new: dict[Block, bytes] = {}
            visitors, now = [], time.time_ns() // 1000
            for kind, views in wanted.items():
                shared.update(dict(known.join(views, "view", "semi")["owner"].value_counts().iter_rows()))
                views = views.join(known, "view", "anti", maintain_order="left")
                known = pl.concat([known, views.select("view", _owner(_TRACKER))])
                visitors.append(views["visitor"])
                if owner is not None:
                    new |= packed(views.with_columns(stored=pl.lit(now, pl.Int64)), shard, owner, kind, now)
            del shared[_TRACKER]
            refused = sum(map(len, staged.values())) - sum(map(len, wanted.values()))
            added = Added(sum(map(len, visitors)), pl.concat(visitors).n_unique(), shared, skipped, refused)
            return Change(add=new)

        if staged:
            blocks.change(site, shard, plan)
        return added._replace(shared=added.shared + skipped)

    def _known(self, site: SiteStore, held: list[Block], staged: dict[Kind, pl.DataFrame]) -> pl.DataFrame:
        """Return the `view` id and `owner` of each stored view that could equal a staged one."""
        times = pl.concat(views["time"] for views in staged.values()).sort()
        if not self.has_exports:
            held = [block for block in held if block.first <= times[-1] and block.last >= times[0]]
        parts = [pl.DataFrame(schema={"view": SCHEMA["view"], "owner": pl.Int64()})]
        requests = []
        for block, views in unpacked(site, held, SCHEMA if self.has_exports else ["view"]):
            views = views.with_columns(_owner(block.owner))
            # An export also holds the Back steps that were restored, which no block does.
            if self.has_exports and block.kind == "requests":
                requests.append(views)
            else:
                parts.append(views.select("view", "owner"))
        if requests:
            parts.append(with_estimates(pl.concat(requests)).select("view", "owner"))
        return pl.concat(parts)


def _not_erased(site: SiteStore, shard: int, views: pl.DataFrame, erased: dict[int, int]) -> pl.DataFrame:
    marked = tombstones.refused_until(site, shard, views["visitor"].unique())
    if not (refused := erased | {visitor: max(until, erased.get(visitor, 0)) for visitor, until in marked.items()}):
        return views
    visitors = pl.Series(refused.keys(), dtype=pl.UInt64)
    until = pl.col("visitor").replace_strict(visitors, list(refused.values()), default=None, return_dtype=pl.Int64)
    return views.filter((pl.col("time") > until).fill_null(True))


def _owner(number: int) -> pl.Expr:
    return pl.lit(number, pl.Int64).alias("owner")


def _identified(views: pl.DataFrame) -> pl.DataFrame:
    # The second of two equal lines in one file is another view. The first in another file is the same one.
    lines = views.select("file", "visitor", "time", "content")
    repeat = pl.zeros(views.height, pl.Int64, eager=True)
    if len(places := lines.hash_rows().is_duplicated().arg_true()):
        repeat.scatter(places, lines[places].select(pl.int_range(pl.len()).over(lines.columns)).to_series())
    return views.with_columns(derived_ids(views["visitor"], views["time"], views["content"], repeat)).drop("content")


def _load(paths: list[Path]) -> pl.DataFrame:
    """Read a shard's files. The first time, give each request its id, drop repeats, and sort by time."""
    views = pl.concat((pl.read_parquet(path, glob=False) for path in paths), how="diagonal")
    if "file" not in views:
        return views
    views = views if "view" in views else _identified(views)
    return views.drop("file").unique("view", keep="first", maintain_order=True).sort("time", maintain_order=True)


def _crowds_in(scans: Sequence[pl.LazyFrame]) -> pl.DataFrame:
    """Return the `crowd` of each place, visitor and page, where several share the place, as the proxy does."""
    visitors = pl.concat(scan.group_by("place", "visitor").agg(pl.min("time")).collect() for scan in scans)
    visitors = visitors.filter(pl.col("place").is_duplicated()).sort("time", "visitor")
    visitors = visitors.select("place", "visitor", earlier=pl.int_range(pl.len(), dtype=pl.Int32).over("place"))
    views = pl.concat(
        scan.join(visitors.lazy(), ["place", "visitor"])
        .select("place", "visitor", "earlier", page=_PAGE)
        .unique()
        .collect()
        for scan in scans
    )
    views = views.sort("earlier")
    repeats = pl.int_range(pl.len(), dtype=pl.Int32).over("place", "page")
    earlier, opened = views.select("earlier", repeats=repeats).to_numpy().T
    crowd = pl.Series("crowd", crowd_of(earlier, opened)).clip(0, IGNORED - 1).cast(SCHEMA["crowd"])
    return views.select(_CROWD_KEYS).with_columns(crowd)


def _with_crowds(views: pl.DataFrame, crowds: pl.DataFrame) -> pl.DataFrame:
    views = views.with_columns(page=_PAGE).join(crowds, _CROWD_KEYS, "left", maintain_order="left")
    return views.drop("place", "page").with_columns(pl.col("crowd").fill_null(0))
