"""The columns of a table of views, and a block's bytes: Parquet with zstd."""

import io
import secrets
from collections.abc import Iterable, Iterator

import polars as pl

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.blocks import Block, Kind

SCHEMA = pl.Schema(
    {
        "view": pl.Binary(),
        "visitor": pl.UInt64(),
        "time": pl.Int64(),
        "stored": pl.Int64(),
        "url": pl.String(),
        "source": pl.String(),
        "link": pl.String(),
        "referrer": pl.String(),
        "suggested": pl.String(),
        "cached": pl.Boolean(),
        "back": pl.Boolean(),
        "remembered": pl.Boolean(),
        "status": pl.UInt16(),
        "device": pl.String(),
        "active_ms": pl.UInt32(),
        "scrolls": pl.UInt32(),
        "depth": pl.UInt8(),
        "copies": pl.UInt32(),
        "shown": pl.List(pl.String()),
        "clicks": pl.List(pl.String()),
        "visit": pl.Int64(),
        "holdout": pl.Float64(),
        "held_out": pl.Boolean(),
    }
)
BLOCK_ROWS = 50_000
_FLAGS = ("cached", "back", "remembered", "held_out")
_DEFAULTS = {**dict.fromkeys(_FLAGS, False), "status": 200, "shown": [], "clicks": []}


def completed(views: pl.DataFrame) -> pl.DataFrame:
    """Exactly the columns of SCHEMA, with the defaults of `View` for those that are missing."""
    return views.select(
        pl.col(name).cast(dtype) if name in views.columns else pl.lit(_DEFAULTS.get(name), dtype).alias(name)
        for name, dtype in SCHEMA.items()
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


def unpacked(site: SiteStore, wanted: Iterable[Block]) -> Iterator[tuple[Block, pl.DataFrame]]:
    """Each block that still exists, with its views."""
    for block in wanted:
        if (content := blocks.load(site, block)) is not None:
            yield block, completed(pl.read_parquet(content))
