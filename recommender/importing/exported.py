"""Footpath's own export, which is taken as it is."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
import polars as pl
from msgspec import Meta

from recommender.importing.records import Record
from recommender.importing.source import not_blank
from recommender.store.views.columns import SCHEMA

type _Count = Annotated[int, Meta(ge=0, lt=2**32)]
type _Word = Annotated[str, Meta(max_length=253)]


class _Exported(msgspec.Struct, gc=False):
    view: Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{32}\Z")]
    visitor: Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{16}\Z")]
    time: str
    url: str
    site: _Word | None = None
    source: str | None = None
    link: _Word | None = None
    referrer: _Word | None = None
    suggested: _Word | None = None
    cached: bool = False
    back: bool = False
    remembered: bool = False
    status: Annotated[int, Meta(ge=0, le=999)] = 200
    device: _Word | None = None
    active_ms: _Count | None = None
    scrolls: _Count | None = None
    depth: Annotated[int, Meta(ge=0, le=100)] | None = None
    copies: _Count | None = None
    shown: tuple[_Word, ...] = ()
    clicks: tuple[_Word, ...] = ()
    visit: Annotated[int, Meta(ge=0, le=2**63 - 1)] | None = None
    holdout: Annotated[float, Meta(gt=0, lt=1)] | None = None
    held_out: bool = False


_decode = msgspec.json.Decoder(_Exported, strict=False).decode
_IDS = re.compile(r"[0-9a-fA-F]{32} [0-9a-fA-F]{16}")
_UNREADABLE = _Exported("0" * 32, "0" * 16, "", "")
_TYPES = {**SCHEMA, **dict.fromkeys(("view", "visitor", "time", "site"), pl.String())}


def is_exported(record: Record) -> bool:
    return "url" in record and bool(_IDS.fullmatch(f"{record.get('view')} {record.get('visitor')}"))


def exported(chunks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    for chunk in chunks:
        lines = not_blank(chunk)
        rows = [_row(line) for line in lines["text"]]
        views = pl.DataFrame(
            pl.Series(name, [getattr(row, name) for row in rows], _TYPES[name]) for name in _Exported.__struct_fields__
        )
        yield views.rename({"url": "target", "site": "host"}).with_columns(
            lines["line"],
            view=pl.col("view").str.decode("hex"),
            visitor=pl.col("visitor").str.to_integer(base=16, dtype=pl.UInt64),
        )


def _row(line: str) -> _Exported:
    try:
        return _decode(line.removesuffix(","))
    except (msgspec.DecodeError, RecursionError):
        return _UNREADABLE
