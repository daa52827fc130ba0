"""Reads Footpath's own export, whose views keep their ids."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import msgspec
import polars as pl
from msgspec import Meta

from recommender.files.frames import not_blank
from recommender.importing.formats.records import Record
from recommender.store.views.columns import SCHEMA
from recommender.view import FIELDS, EventValue, ViewField

_Word = Annotated[str, Meta(max_length=253)]
# The fields that an export spells in its own way, or that have bounds of their own.
_WRITTEN: dict[str, Any] = {
    "view": Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{32}\Z")],
    "visitor": Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{16}\Z")],
    "time": str,
    "url": str,
    "source": str,
    "holdout": Annotated[float, Meta(gt=0, lt=1)],
    "values": list[EventValue],
}


def _declared(field: ViewField) -> tuple[str, Any, Any]:
    number = Annotated[int, Meta(ge=0, le=min(field.rule.limit or 2**63, 2**63 - 1))]
    kind = _WRITTEN.get(field.name) or {int: number, str: _Word, tuple: tuple[_Word, ...]}.get(field.kind, field.kind)
    return field.name, kind | None if field.default is None else kind, field.default


_Exported = msgspec.defstruct(
    "_Exported",
    [*(_declared(field) for field in FIELDS if field.name != "stored"), ("site", _Word | None, None)],
    gc=False,
)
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


def _row(line: str) -> msgspec.Struct:
    try:
        return _decode(line.removesuffix(","))
    except (msgspec.DecodeError, RecursionError):
        return _UNREADABLE
