"""The lines of a stream, read once from start to end."""

import io
import json
from collections.abc import Iterator

import polars as pl

MAX_LINE = 1 << 20
_CHUNK_CHARACTERS = 8 << 20
_CHUNK_LINES = 100_000


def line_chunks(stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
    """Tables of `line`, a number from 1, and `text`. A byte that is not text reads as `\\xe9`, as servers write it."""
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()[:4]), errors="backslashreplace")
    number = 1
    while chunk := text.read(_CHUNK_CHARACTERS):
        rest = text.readline(MAX_LINE)
        # A line is cut at the limit. A crash can leave gigabytes of zeros in a log.
        while len(rest) == MAX_LINE and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE)
        lines = pl.Series("text", (chunk + rest).removesuffix("\n").split("\n"), pl.String)
        # Files that were joined keep their byte-order marks.
        lines = lines.str.strip_chars_start("\ufeff\0").str.head(MAX_LINE)
        yield from lines.to_frame().with_row_index("line", number).iter_slices(_CHUNK_LINES)
        number += len(lines)


def not_blank(lines: pl.DataFrame) -> pl.DataFrame:
    return lines.with_columns(pl.col("text").str.strip_chars()).filter(pl.col("text") != "")
