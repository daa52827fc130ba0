"""Reads lines and Parquet files as Polars tables."""

import contextlib
import io
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO

import polars as pl

from recommender.errors import FootpathError
from recommender.files.tables import MAX_CELL
from recommender.files.text import text_chunks

CHUNK_ROWS = 100_000
CHUNK_CHARACTERS = 6 << 20


def line_chunks(stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
    """Yield tables of `line`, a number from 1, and `text`, in bounded memory.

    Nothing is refused, since a log holds whatever clients sent. A byte that is not text reads as `\\xe9`, as servers
    write it, a very long line is cut, and the zeros that a crash leaves before a line are dropped.
    """
    number = 1
    for chunk in text_chunks(stream, "backslashreplace", CHUNK_CHARACTERS, MAX_CELL):
        rest = [chunk]
        while rest:
            texts = rest[0].split("\n", CHUNK_ROWS)
            texts, rest = texts[:CHUNK_ROWS], texts[CHUNK_ROWS:]
            lines = pl.Series("text", texts, pl.String).str.strip_chars_start("\ufeff\0").str.head(MAX_CELL)
            yield lines.to_frame().with_row_index("line", number)
            number += len(lines)


def not_blank(lines: pl.DataFrame) -> pl.DataFrame:
    return lines.with_columns(pl.col("text").str.strip_chars()).filter(pl.col("text") != "")


def scan_parquet(stream: IO[bytes], folder: str) -> tuple[pl.LazyFrame, pl.Schema]:
    """Copy a Parquet file into `folder` and open it. It is read from its end, which a pipe does not allow."""
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        shutil.copyfileobj(stream, copy)
    with reading_parquet():
        table = pl.scan_parquet(copy.name, glob=False)
        return table, table.collect_schema()


def parquet_chunks(table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Yield the rows in bounded chunks. A small file can hold a huge group of rows, or repeat a long text."""
    with reading_parquet():
        for start in range(0, table.select(pl.len()).collect().item(), CHUNK_ROWS):
            rows = table.slice(start, CHUNK_ROWS).collect()
            sizes = rows.select(pl.sum_horizontal(pl.repeat(0, pl.len(), dtype=pl.Int64), *map(_size, rows)))
            at = 0
            for count in (sizes.to_series().cum_sum() // CHUNK_CHARACTERS).unique_counts():
                yield rows.slice(at, count)
                at += count


def _size(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List(pl.String):
        return column.list.eval(pl.element().str.len_bytes().cast(pl.Int64) + 1).list.sum()
    return column.str.len_bytes() if column.dtype == pl.String else column.is_not_null()


@contextlib.contextmanager
def reading_parquet() -> Iterator[None]:
    """Turn Polars's errors into a FootpathError. A damaged Parquet file can raise any of them."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise FootpathError(f"It cannot be read as Parquet ({cause[:200]!a}). Export it again.") from None
