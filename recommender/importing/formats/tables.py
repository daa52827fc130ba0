"""Reads tables of views, events or requests: CSV and its kin, and Parquet."""

import itertools
from collections.abc import Iterable, Iterator

import polars as pl

from recommender.files.frames import CHUNK_CHARACTERS, CHUNK_ROWS, parquet_chunks
from recommender.files.tables import Header, headers, plain, rows
from recommender.importing.formats import matomo
from recommender.importing.formats.dialects import Shape
from recommender.importing.formats.fields import HEADINGS
from recommender.importing.formats.records import HOLDS_JSON


def header_of(lines: list[str]) -> Header | None:
    """Find the first line that names all the columns needed, or else one that names some, for the error message."""
    found = []
    for header in headers(lines, HEADINGS, ",\t;| ", within=100):
        fields = Shape(header.names).fields
        known = len({*fields.values(), *nested_columns(header.names)})
        # Any sentence might hold a few such words.
        if known >= 2 and (header.delimiter != " " or known * 2 > len(header.names)):
            found.append(header._replace(fields=fields))
    return max(found, key=lambda one: bool(Shape(one.names).kind or nested_columns(one.names)), default=None)


def nested_columns(names: list[str]) -> dict[str, str]:
    """Return the columns to read as records and their keys, if the fields that are needed lie inside some."""
    if columns := matomo.columns_among(names):
        return columns
    shape = Shape(names)
    holders = {name: holder for name in names for holder in HOLDS_JSON if plain(name) == plain(holder)}
    return {name: name for name in shape.fields.values()} | holders if holders and not shape.kind else {}


def delimited(chunks: Iterable[pl.DataFrame], header: Header, names: list[str]) -> Iterator[pl.DataFrame]:
    """Yield `line` and the named columns."""
    lines = itertools.chain.from_iterable(chunk["text"].to_list() for chunk in chunks)
    found = rows(lines, header, names, lenient=True)
    while True:
        # One flat list, because a list kept for each row costs memory and wakes the garbage collector.
        numbers: list[int] = []
        cells: list[str] = []
        size = 0
        for line, row in itertools.islice(found, CHUNK_ROWS):
            numbers.append(line)
            cells += row
            if (size := size + len(row) + len("".join(row))) > CHUNK_CHARACTERS:
                break
        if not numbers:
            return
        columns = {name: cells[place :: len(names)] for place, name in enumerate(names)}
        yield pl.DataFrame(columns).with_columns(line=pl.Series(numbers, dtype=pl.UInt32))


def parquet_columns(table: pl.LazyFrame, schema: pl.Schema, names: list[str]) -> Iterator[pl.DataFrame]:
    """Yield `line` and the named columns, as text unless they are nested."""
    line = 1
    for chunk in parquet_chunks(table.select(_as_text(name, schema[name]) for name in names)):
        yield chunk.with_row_index("line", line)
        line += chunk.height


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.selectors.by_name(name).as_expr()
    if dtype.is_nested():
        return column
    if dtype == pl.Datetime:
        return column.dt.strftime("%FT%T%.6f%:z" if getattr(dtype, "time_zone", None) else "%FT%T%.6f")
    text = column.cast(pl.String)
    # A column of whole numbers with a gap in it is often saved as floats.
    return text.str.strip_suffix(".0") if dtype.is_float() else text
