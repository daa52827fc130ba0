"""Recognises a file's format by its first lines, and chooses its reader."""

import io
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from recommender.errors import FootpathError
from recommender.files.frames import line_chunks, not_blank, scan_parquet
from recommender.files.unpacking import is_parquet
from recommender.importing.formats import exported, lines, records, tables
from recommender.importing.formats.dialects import PLAIN, Shape
from recommender.importing.formats.fields import FileKind
from recommender.importing.formats.format_strings import layout_of
from recommender.importing.formats.layouts import LAYOUTS
from recommender.importing.formats.wrappers import layers

_SAMPLE_LINES = 1000
_NESTED_AT_ONCE = 2000


class RecognisedFile(NamedTuple):
    """A file whose format is known. A chunk has a row for each record: its `line`, and the fields that it has."""

    format: str
    kind: FileKind
    chunks: Iterator[pl.DataFrame]


def recognise(stream: io.BufferedReader, log_format: str | None, scratch: str) -> RecognisedFile:
    if is_parquet(stream):
        return _parquet(stream, scratch)
    rest = records.object_lines(stream) if records.is_array(stream) else line_chunks(stream)
    first = next(rest, None)
    if first is None or (top := not_blank(first).head(_SAMPLE_LINES)).is_empty():
        return RecognisedFile("empty", "log", (not_blank(chunk).select("line") for chunk in rest))
    chunks = itertools.chain([first], rest)
    unwrapped = pl.concat(layers(top))
    sample = unwrapped["text"]

    if log_format:
        layout = layout_of(log_format)
        if not sample.str.contains(layout.pattern).any():
            raise FootpathError("None of its first lines fits --format. Copy the format from the server's settings.")
        return RecognisedFile("--format", "log", lines.matched(chunks, layout))
    if top["text"].str.starts_with("#Fields:").any():
        return RecognisedFile("W3C", "log", lines.w3c(chunks))
    if any(exported.is_exported(records.record_of(line)) for line in top["text"]):
        return RecognisedFile("Footpath's export", "export", exported.exported(chunks))

    # Other lines may be mixed in, so the format that fits the most lines wins.
    shapes = _shapes(filter(None, map(records.record_of, sample)))
    fits = {
        name: unwrapped["line"].filter(sample.str.contains(layout.pattern)).n_unique()
        for name, layout in LAYOUTS.items()
    }
    name = max(fits, key=lambda name: fits[name])
    if (known := [shape for shape in shapes if shape.kind]) and sum(shapes[one] for one in known) >= fits[name]:
        return _recognised("JSON Lines", known[0], records.json_lines(chunks, known[0].dialect))
    if fits[name]:
        return RecognisedFile(name, "log", lines.matched(chunks, LAYOUTS[name]))
    if top["text"][0].startswith("{"):
        raise _unknown_json(shapes)
    if header := tables.header_of(first["text"].head(_SAMPLE_LINES).to_list()):
        nested = tables.nested_columns(header.names)
        columns = tables.delimited(chunks, header, list(nested or dict.fromkeys(header.fields.values())))
        name = "TSV" if header.delimiter == "\t" else "CSV"
        if nested:
            return _nested(name, (chunk.rename(nested) for chunk in columns))
        return _flat(name, columns, Shape(header.names))
    raise FootpathError(
        "It is neither an access log in a known format nor a table with the columns visitor, time and url. "
        "For a log, give the server's format string as --format."
    )


def _parquet(stream: io.BufferedReader, scratch: str) -> RecognisedFile:
    table, schema = scan_parquet(stream, scratch)
    plain = [name for name, dtype in schema.items() if not dtype.is_nested()]
    if not (shape := Shape(plain)).kind and (len(plain) < len(schema) or tables.nested_columns(plain)):
        return _nested("Parquet", tables.parquet_columns(table, schema, [name for name in schema if name != "line"]))
    wanted = list(dict.fromkeys(shape.fields.values()))
    return _flat("Parquet", tables.parquet_columns(table, schema, wanted), shape)


def _flat(name: str, columns: Iterator[pl.DataFrame], shape: Shape) -> RecognisedFile:
    named = (rows.select("line", **{field: rows[own] for field, own in shape.fields.items()}) for rows in columns)
    return _recognised(name, shape, map(shape.dialect.finished, named))


def _nested(name: str, columns: Iterator[pl.DataFrame]) -> RecognisedFile:
    """Read a table whose fields lie inside its cells."""
    pieces = (piece for chunk in columns for piece in chunk.iter_slices(_NESTED_AT_ONCE))
    if (first := next(pieces, None)) is None:
        return RecognisedFile(name, "table", pieces)
    shape = max(_shapes(first.head(_SAMPLE_LINES).iter_rows(named=True)), key=lambda shape: bool(shape.kind))
    read = records.FieldReader(shape.dialect)
    chunks = (
        read((row.pop("line"), row) for row in piece.iter_rows(named=True))
        for piece in itertools.chain([first], pieces)
    )
    return _recognised(name, shape, chunks)


def _shapes(found: Iterator[records.Record]) -> dict[Shape, int]:
    """Count the records of each shape, the commonest first."""
    counts = Counter(tuple(flat) for record in found for flat in records.flattened(record))
    return {Shape(keys): count for keys, count in counts.most_common()}


def _recognised(container: str, shape: Shape, chunks: Iterator[pl.DataFrame]) -> RecognisedFile:
    """Name the format, or refuse a file that lacks a field."""
    tool = shape.dialect
    if shape.kind:
        return RecognisedFile(container if tool is PLAIN else f"{tool.name} ({container})", shape.kind, chunks)
    missing = [name for name in ("visitor", "time", "url") if name.replace("url", "target") not in shape.fields]
    needs = f"Export {tool.name}'s raw events" if tool.is_export else "A table needs the columns visitor, time and url"
    raise FootpathError(f"It has no column {' or '.join(missing)}. {needs}.")


def _unknown_json(shapes: dict[Shape, int]) -> FootpathError:
    if not shapes:
        return FootpathError("It begins like JSON, but none of its first lines is a whole object. Export it again.")
    best = max(shapes, key=lambda shape: len(shape.fields))
    keys, fields = best.names, best.fields
    needed = {
        "the client's address or a visitor": ("address", "forwarded", "client", "visitor"),
        "the time": ("time",),
        "the URL": ("target", "request"),
    }
    missing = [what for what, names in needed.items() if fields.keys().isdisjoint(names)] or ["the client's address"]
    listed = ", ".join(ascii(key[:30])[1:-1] for key in keys[:12]) + (", ..." if len(keys) > 12 else "")
    return FootpathError(
        f"It is JSON, but none of its keys ({listed}) is known to hold {' or '.join(missing)}. "
        "Rename them, as with jq, to remote_addr, time, url, status and user_agent."
    )
