"""Tables with a header: CSV and its kin, and Parquet."""

import contextlib
import csv
import itertools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import polars as pl

from recommender.errors import FootpathError
from recommender.importing.fields import RecognisedFile, fields_among, kind_of, lacking, plain
from recommender.importing.source import MAX_LINE

_ROWS_AT_ONCE = 100_000
_HEADER_WITHIN = 100  # lines
_DELIMITERS = ",\t;| "


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    fields: dict[str, str]


def header_of(lines: list[str]) -> Header | None:
    """The line near the top that names the most fields. Titles and notes may stand above it."""
    found = []
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in _DELIMITERS:
            names = [name.strip() for name in next(csv.reader([line[:10_000]], delimiter=delimiter), [])]
            fields = fields_among(names)
            # Any sentence might hold a few such words.
            if len(fields) >= 2 and (delimiter != " " or len(fields) * 2 > len(names)):
                found.append(Header(number, delimiter, names, fields))
    return max(found, key=lambda header: (bool(kind_of(header.fields)), header.delimiter != " "), default=None)


def delimited(chunks: Iterable[pl.DataFrame], header: Header) -> RecognisedFile:
    if (kind := kind_of(header.fields)) is None:
        raise lacking(header.fields)
    for name in header.fields.values():
        if [plain(other) for other in header.names].count(plain(name)) > 1:
            raise FootpathError(f"It has two columns named {name}. Rename or remove one.")
    return RecognisedFile("TSV" if header.delimiter == "\t" else "CSV", kind, _delimited_chunks(chunks, header))


def _delimited_chunks(chunks: Iterable[pl.DataFrame], header: Header) -> Iterator[pl.DataFrame]:
    places = {field: header.names.index(name) for field, name in header.fields.items()}
    rows = _rows(chunks, header)
    while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        columns = {field: [row[place] for _, row in batch] for field, place in places.items()}
        chunk = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        chunk = chunk.with_columns(line=pl.Series([line for line, _ in batch], dtype=pl.UInt32))
        # Tables that were joined repeat their header.
        yield chunk.filter(pl.col("time").str.strip_chars() != header.fields["time"])


def _rows(chunks: Iterable[pl.DataFrame], header: Header) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_LINE)
    lines = (line + "\n" for chunk in chunks for line in chunk["text"].to_list())
    reader = csv.reader(
        itertools.islice(lines, header.line, None), delimiter=header.delimiter, skipinitialspace=True, strict=False
    )
    width, last = len(header.names), 0
    try:
        for row in reader:
            line, lines_taken, last = header.line + last + 1, reader.line_num - last, reader.line_num
            if lines_taken > 1:
                _check_quotes(row, header, line)
            if len(row) > width and any(map(str.strip, row[width:])):
                row = [""] * width  # a delimiter inside a value: no cell can be trusted
            elif not "".join(row).strip():
                continue
            yield line, row if len(row) >= width else row + [""] * width
    except csv.Error:
        raise _open_quote(header.line + last + 1) from None


def _check_quotes(row: list[str], header: Header, line: int) -> None:
    """A note may hold line breaks. A quote that was never closed swallows whole rows, which must not pass."""
    for name, cell in zip(header.names, row, strict=False):
        if "\n" in cell.strip() and (
            name in header.fields.values() or cell.count(header.delimiter) >= 2 * (len(header.names) - 1)
        ):
            raise _open_quote(line)


def _open_quote(line: int) -> FootpathError:
    return FootpathError(f"A quotation mark on line {line} is never closed on that line. Close it or remove it.")


def parquet(stream: IO[bytes], scratch: str) -> RecognisedFile:
    # Parquet is read from its end, which a pipe does not allow.
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        shutil.copyfileobj(stream, copy)
    with _refusing_damage():
        table = pl.scan_parquet(copy.name, glob=False)
        schema = table.collect_schema()
    fields = fields_among(name for name, dtype in schema.items() if not dtype.is_nested())
    if (kind := kind_of(fields)) is None:
        raise lacking(fields)
    table = table.select(**{field: _as_text(name, schema[name]) for field, name in fields.items()})
    return RecognisedFile("Parquet", kind, _parquet_chunks(table))


def _parquet_chunks(table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    with _refusing_damage():
        yield from table.with_row_index("line", 1).collect_batches(chunk_size=_ROWS_AT_ONCE)


@contextlib.contextmanager
def _refusing_damage() -> Iterator[None]:
    """Damage in a Parquet file can surface as any of Polars's errors."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise FootpathError(f"It cannot be read as Parquet ({cause[:200]!a}). Export it again.") from None


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Datetime:
        return pl.col(name).dt.strftime("%FT%T%.6f%:z" if getattr(dtype, "time_zone", None) else "%FT%T%.6f")
    text = pl.col(name).cast(pl.String)
    # A column of whole numbers with a gap in it is often saved as floats.
    return text.str.strip_suffix(".0") if dtype.is_float() else text
