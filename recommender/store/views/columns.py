"""A table of views: its columns, its ids, and its bytes in a block (Parquet with zstd) or an export."""

import io
import secrets
import time
from collections.abc import Collection, Iterable, Iterator
from typing import BinaryIO

import numpy as np
import polars as pl
import polars.selectors as cs
from msgspec import NODEFAULT
from numpy.typing import NDArray

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.blocks import Block, Kind
from recommender.view import DAY_US, FIELDS, ViewField

BLOCK_ROWS = 50_000
_TYPES: dict[type, pl.DataType] = {
    bytes: pl.Binary(),
    str: pl.String(),
    bool: pl.Boolean(),
    int: pl.Int64(),
    float: pl.Float64(),
    tuple: pl.List(pl.String()),
    list: pl.List(pl.Struct({"name": pl.String(), "value": pl.Float64()})),
}
_UNSIGNED = {8: pl.UInt8(), 16: pl.UInt16(), 32: pl.UInt32(), 64: pl.UInt64()}
type _Words = NDArray[np.uint64]


def _column_type(field: ViewField) -> pl.DataType:
    if field.kind is int and (limit := field.rule.limit) is not None:
        return next(dtype for bits, dtype in _UNSIGNED.items() if limit < 2**bits)
    return _TYPES[field.kind]


SCHEMA = pl.Schema({field.name: _column_type(field) for field in FIELDS})
_DEFAULTS = {field.name: field.default for field in FIELDS if field.default is not NODEFAULT}


def completed(views: pl.DataFrame, columns: Collection[str] = SCHEMA) -> pl.DataFrame:
    """Exactly these columns of SCHEMA, with the defaults of `View` for those that are missing."""
    return views.select(
        pl.col(name).cast(dtype) if name in views.columns else pl.lit(_DEFAULTS.get(name), dtype).alias(name)
        for name, dtype in SCHEMA.items()
        if name in columns
    )


def packed(views: pl.DataFrame, shard: int, owner: int, kind: Kind, stored: int) -> dict[Block, bytes]:
    made = {}
    for part, rows in enumerate(views.iter_slices(BLOCK_ROWS)):
        content = io.BytesIO()
        rows.write_parquet(content, compression="zstd", statistics=False)
        first, last = rows.select(first=pl.min("time"), last=pl.max("time")).row(0)
        made[Block(stored, part, shard, owner, kind, rows.height, first, last, secrets.token_hex(4))] = (
            content.getvalue()
        )
    return made


def unpacked(
    site: SiteStore, wanted: Iterable[Block], columns: Collection[str] = SCHEMA, *where: pl.Expr
) -> Iterator[tuple[Block, pl.DataFrame]]:
    """Each block that still exists, with its views."""
    for block in wanted:
        if (content := blocks.load(site, block)) is not None:
            views = (
                pl.scan_parquet(content)
                .filter(*where or [True])
                .select(cs.by_name(*columns, require_all=False))
                .collect()
            )
            yield block, completed(views, columns)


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


def derived_ids(*columns: pl.Series) -> pl.Series:
    """Hash each row of these integer columns to 16 bytes. Polars's own hash may change between versions."""
    high, low = np.full(len(columns[0]), 1, np.uint64), np.full(len(columns[0]), 2, np.uint64)
    for column in columns:
        high = _mixed(high ^ column.to_numpy().astype(np.uint64)) + low
        low = _mixed(low ^ high)
    return pl.Series("view", np.column_stack([high, low]).astype(">u8").view("V16").ravel().tolist(), pl.Binary)


def following_ids(ids: pl.Series, numbers: pl.Series) -> pl.Series:
    """Derive a new id from each id and number."""
    words = np.frombuffer(b"".join(ids.to_list()), ">u8").astype(np.uint64)
    return derived_ids(pl.Series(words[::2]), pl.Series(words[1::2]), numbers)


def _mixed(words: _Words) -> _Words:
    """The finaliser of SplitMix64."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def write_export(views: pl.DataFrame, site: str, out: BinaryIO) -> None:
    """Write views as JSON Lines. docs/storage.md describes the fields."""
    for part in views.iter_slices(BLOCK_ROWS):
        # When a view was stored is a fact about this store, not about the view.
        rows = part.drop("stored").with_columns(
            pl.col("view").bin.encode("hex"),
            visitor=pl.Series([f"{visitor:016x}" for visitor in part["visitor"]]),
            time=pl.col("time").cast(pl.Datetime("us")).dt.strftime("%Y-%m-%dT%H:%M:%S%.6fZ"),
            site=pl.lit(site),
        )
        out.write(rows.write_ndjson().encode())


def latest_believable() -> int:
    """Return the time past which a view was dated by a wrong clock. Two days is more than any time zone explains."""
    return time.time_ns() // 1000 + 2 * DAY_US
