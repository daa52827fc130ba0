"""Rewrites a JSON array, or objects that are laid out over many lines, as one object to a line."""

import io
import json
import re
from collections.abc import Iterator

import polars as pl

from recommender.errors import FootpathError
from recommender.files.frames import CHUNK_CHARACTERS
from recommender.files.tables import MAX_CELL

_START = re.compile(r"\s*(?:\[\s*\{|\{\s*\n)")
_BETWEEN = re.compile(r"[\s,\[\]]*")
_decoder = json.JSONDecoder()


def is_array(stream: io.BufferedReader) -> bool:
    start = stream.peek()[:256]
    return bool(_START.match(start.decode(json.detect_encoding(start), "ignore")))


def object_lines(stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
    """Yield tables of `line`, where each object begins, and `text`, in bounded memory."""
    source = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()[:4]), "backslashreplace")
    text, line = "", 1
    while more := source.read(CHUNK_CHARACTERS):
        text, end, found = text + more, 0, []
        while True:
            start = _BETWEEN.match(text, end).end()  # type: ignore[union-attr]
            line += text.count("\n", end, start)
            try:
                end = _decoder.raw_decode(text, start)[1]
            except (ValueError, RecursionError):
                break
            found.append((line, text[start:end]))
            line += text.count("\n", start, end)
        if len(text := text[start:]) > MAX_CELL:
            break
        if found:
            yield pl.DataFrame(found, {"line": pl.UInt32, "text": pl.String}, orient="row")
    if text:
        raise FootpathError(f"The JSON that begins on line {line} is damaged, cut off or too long. Export it again.")
