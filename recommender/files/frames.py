"""Reads lines and Parquet files as Polars tables."""

import contextlib
import io
from collections.abc import Iterator

import polars as pl

from recommender.errors import FootpathError
from recommender.files.tables import MAX_CELL
from recommender.files.text import text_chunks

_CHUNK_LINES = 100_000


def line_chunks(stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
    """Yield tables of `line`, a number from 1, and `text`, in bounded memory.

    Nothing is refused, since a log holds whatever clients sent. A byte that is not text reads as `\\xe9`, as servers
    write it, a very long line is cut, and the zeros that a crash leaves before a line are dropped.
    """
    number = 1
    for chunk in text_chunks(stream, "backslashreplace", MAX_CELL):
        lines = pl.Series("text", chunk.split("\n"), pl.String).str.strip_chars_start("\ufeff\0").str.head(MAX_CELL)
        yield from lines.to_frame().with_row_index("line", number).iter_slices(_CHUNK_LINES)
        number += len(lines)


def not_blank(lines: pl.DataFrame) -> pl.DataFrame:
    return lines.with_columns(pl.col("text").str.strip_chars()).filter(pl.col("text") != "")


@contextlib.contextmanager
def reading_parquet() -> Iterator[None]:
    """Turn Polars's errors into a FootpathError. A damaged Parquet file can raise any of them."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise FootpathError(f"It cannot be read as Parquet ({cause[:200]!a}). Export it again.") from None
