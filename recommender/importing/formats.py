"""Recognises a file's format by its first lines, and chooses its reader."""

import io
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from recommender.errors import FootpathError
from recommender.files.frames import line_chunks, not_blank
from recommender.files.unpacking import is_parquet
from recommender.importing import exported, lines, records, tables
from recommender.importing.fields import FileKind, fields_among, kind_of, required_kind

_SAMPLE_LINES = 1000


class RecognisedFile(NamedTuple):
    """A file whose format is known. A chunk has a row for each record: its `line`, and the fields that it has."""

    format: str
    kind: FileKind
    chunks: Iterator[pl.DataFrame]


def recognise(stream: io.BufferedReader, log_format: str | None, scratch: str) -> RecognisedFile:
    if is_parquet(stream):
        return RecognisedFile("Parquet", *tables.parquet(stream, scratch))
    rest = line_chunks(stream)
    first = next(rest, None)
    if first is None or (sample := not_blank(first).head(_SAMPLE_LINES)["text"]).is_empty():
        return RecognisedFile("empty", "log", (not_blank(chunk).select("line") for chunk in rest))
    chunks = itertools.chain([first], rest)

    if log_format:
        pattern = lines.pattern_of(log_format)
        if not sample.str.contains(pattern).any():
            raise FootpathError("None of its first lines fits --format. Copy the format from the server's settings.")
        return RecognisedFile("--format", "log", lines.matched(chunks, pattern))
    if sample.str.starts_with("#Fields:").any():
        return RecognisedFile("W3C", "log", lines.w3c(chunks))

    # Other lines may be mixed in, so the format that fits the most lines wins.
    objects = [record for line in sample if (record := records.record_of(line))]
    fits = {name: sample.str.contains(pattern).sum() for name, pattern in lines.LAYOUTS.items()}
    layout = max(fits, key=lambda name: fits[name])
    if len(objects) > fits[layout]:
        return _json_lines(objects, chunks)
    if fits[layout]:
        return RecognisedFile(layout, "log", lines.matched(chunks, lines.LAYOUTS[layout]))
    if sample[0].startswith(("[{", "{")) or sample[0] == "[":
        raise FootpathError("It is JSON, but not one object to a line. Convert it, as with jq -c '.[]'.")
    if header := tables.header_of(first["text"].head(_SAMPLE_LINES).to_list()):
        name = "TSV" if header.delimiter == "\t" else "CSV"
        return RecognisedFile(name, required_kind(header.fields), tables.delimited(chunks, header))
    raise FootpathError(
        "It is neither an access log in a known format nor a table with the columns visitor, time and url. "
        "For a log, give the server's format string as --format."
    )


def _json_lines(objects: list[records.Record], chunks: Iterator[pl.DataFrame]) -> RecognisedFile:
    if any(map(exported.is_exported, objects)):
        return RecognisedFile("Footpath's export", "export", exported.exported(chunks))
    shapes = [fields_among(shape) for shape in dict.fromkeys(map(tuple, objects))]
    kind = next(filter(None, map(kind_of, shapes)), None) or required_kind(max(shapes, key=len))
    return RecognisedFile("JSON Lines", kind, records.records(chunks))
