"""Reads tables of views or requests: CSV and its kin, and Parquet."""

import itertools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import polars as pl

from recommender.files.frames import reading_parquet
from recommender.files.tables import Header, headers, rows
from recommender.importing.fields import HEADINGS, FileKind, fields_among, kind_of, required_kind

_ROWS_AT_ONCE = 100_000


def header_of(lines: list[str]) -> Header | None:
    """Find the first line that names all the columns needed, or else one that names some, for the error message."""
    found = [
        header._replace(fields=fields_among(header.names))
        for header in headers(lines, HEADINGS, ",\t;| ", within=100)
        # Any sentence might hold a few such words.
        if len(header.fields) >= 2 and (header.delimiter != " " or len(header.fields) * 2 > len(header.names))
    ]
    return max(found, key=lambda header: bool(kind_of(header.fields)), default=None)


def delimited(chunks: Iterable[pl.DataFrame], header: Header) -> Iterator[pl.DataFrame]:
    lines = itertools.chain.from_iterable(chunk["text"].to_list() for chunk in chunks)
    found = rows(lines, header, list(header.fields.values()), lenient=True)
    while True:
        # One flat list, because a list kept for each row costs memory and wakes the garbage collector.
        numbers: list[int] = []
        cells: list[str] = []
        for line, row in itertools.islice(found, _ROWS_AT_ONCE):
            numbers.append(line)
            cells += row
        if not numbers:
            return
        columns = {field: cells[place :: len(header.fields)] for place, field in enumerate(header.fields)}
        yield pl.DataFrame(columns).with_columns(line=pl.Series(numbers, dtype=pl.UInt32))


def parquet(stream: IO[bytes], scratch: str) -> tuple[FileKind, Iterator[pl.DataFrame]]:
    # Parquet is read from its end, which a pipe does not allow.
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        shutil.copyfileobj(stream, copy)
    with reading_parquet():
        table = pl.scan_parquet(copy.name, glob=False)
        schema = table.collect_schema()
    fields = fields_among(name for name, dtype in schema.items() if not dtype.is_nested())
    table = table.select(**{field: _as_text(name, schema[name]) for field, name in fields.items()})
    return required_kind(fields), _parquet_chunks(table)


def _parquet_chunks(table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    with reading_parquet():
        yield from table.with_row_index("line", 1).collect_batches(chunk_size=_ROWS_AT_ONCE)


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Datetime:
        return pl.col(name).dt.strftime("%FT%T%.6f%:z" if getattr(dtype, "time_zone", None) else "%FT%T%.6f")
    text = pl.col(name).cast(pl.String)
    # A column of whole numbers with a gap in it is often saved as floats.
    return text.str.strip_suffix(".0") if dtype.is_float() else text
