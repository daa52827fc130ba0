"""Reads tables of views or requests: CSV and its kin, and Parquet."""

import itertools
from collections.abc import Iterable, Iterator
from typing import IO

import polars as pl

from recommender.files.frames import CHUNK_CHARACTERS, CHUNK_ROWS, parquet_chunks, reading_parquet, scan_parquet
from recommender.files.tables import Header, headers, rows
from recommender.importing.fields import HEADINGS, FileKind, fields_among, kind_of, required_kind


def header_of(lines: list[str]) -> Header | None:
    """Find the first line that names all the columns needed, or else one that names some, for the error message."""
    found = (
        header._replace(fields=fields_among(header.names))
        for header in headers(lines, HEADINGS, ",\t;| ", within=100)
        # Any sentence might hold a few such words.
        if len(header.fields) >= 2 and (header.delimiter != " " or len(header.fields) * 2 > len(header.names))
    )
    return max(found, key=lambda header: bool(kind_of(header.fields)), default=None)


def delimited(chunks: Iterable[pl.DataFrame], header: Header) -> Iterator[pl.DataFrame]:
    lines = itertools.chain.from_iterable(chunk["text"].to_list() for chunk in chunks)
    found = rows(lines, header, list(header.fields.values()), lenient=True)
    while True:
        # One flat list, because a list kept for each row costs memory and wakes the garbage collector.
        numbers: list[int] = []
        cells: list[str] = []
        size = 0
        for line, row in itertools.islice(found, CHUNK_ROWS):
            numbers.append(line)
            cells += row
            if (size := size + len("".join(row))) > CHUNK_CHARACTERS:
                break
        if not numbers:
            return
        columns = {field: cells[place :: len(header.fields)] for place, field in enumerate(header.fields)}
        yield pl.DataFrame(columns).with_columns(line=pl.Series(numbers, dtype=pl.UInt32))


def parquet(stream: IO[bytes], scratch: str) -> tuple[FileKind, Iterator[pl.DataFrame]]:
    with reading_parquet():
        table = scan_parquet(stream, scratch)
        schema = table.collect_schema()
    fields = fields_among(name for name, dtype in schema.items() if not dtype.is_nested())
    table = table.select(**{field: _as_text(name, schema[name]) for field, name in fields.items()})
    return required_kind(fields), _parquet_chunks(table)


def _parquet_chunks(table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    line = 1
    for chunk in parquet_chunks(table):
        yield chunk.with_row_index("line", line)
        line += chunk.height


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Datetime:
        return pl.col(name).dt.strftime("%FT%T%.6f%:z" if getattr(dtype, "time_zone", None) else "%FT%T%.6f")
    text = pl.col(name).cast(pl.String)
    # A column of whole numbers with a gap in it is often saved as floats.
    return text.str.strip_suffix(".0") if dtype.is_float() else text
