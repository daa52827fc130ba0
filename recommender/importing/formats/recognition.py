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
from recommender.importing.formats.dialects import PLAIN, Dialect, dialect_of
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


class _Shape(NamedTuple):
    """A set of keys, the dialect and fields that it implies, and how many records have it."""

    keys: tuple[str, ...]
    dialect: Dialect
    fields: dict[str, str]
    records: int

    @property
    def kind(self) -> FileKind | None:
        return self.dialect.kind(self.fields)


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
    if (known := [shape for shape in shapes if shape.kind]) and sum(shape.records for shape in known) >= fits[name]:
        dialect, kind = known[0].dialect, known[0].dialect.required_kind(known[0].fields)
        return RecognisedFile(_called("JSON Lines", dialect), kind, records.json_lines(chunks, dialect))
    if fits[name]:
        return RecognisedFile(name, "log", lines.matched(chunks, LAYOUTS[name]))
    if top["text"][0].startswith("{"):
        raise _unknown_json(shapes)
    if header := tables.header_of(first["text"].head(_SAMPLE_LINES).to_list()):
        nested = tables.nested_columns(header.names)
        columns = tables.delimited(chunks, header, list(nested or dict.fromkeys(header.fields.values())))
        name = "TSV" if header.delimiter == "\t" else "CSV"
        return (
            _nested(name, (chunk.rename(nested) for chunk in columns)) if nested else _flat(name, columns, header.names)
        )
    raise FootpathError(
        "It is neither an access log in a known format nor a table with the columns visitor, time and url. "
        "For a log, give the server's format string as --format."
    )


def _parquet(stream: io.BufferedReader, scratch: str) -> RecognisedFile:
    table, schema = scan_parquet(stream, scratch)
    plain = [name for name, dtype in schema.items() if not dtype.is_nested()]
    dialect = dialect_of(plain)
    fields = dialect.fields(plain)
    if not dialect.kind(fields) and (len(plain) < len(schema) or tables.nested_columns(plain)):
        return _nested("Parquet", tables.parquet_columns(table, schema, [name for name in schema if name != "line"]))
    wanted = list(dict.fromkeys(fields.values()))
    return _flat("Parquet", tables.parquet_columns(table, schema, wanted), plain)


def _flat(name: str, columns: Iterator[pl.DataFrame], names: list[str]) -> RecognisedFile:
    dialect = dialect_of(names)
    fields = dialect.fields(names)
    named = (chunk.select("line", *(chunk[own].alias(field) for field, own in fields.items())) for chunk in columns)
    return RecognisedFile(_called(name, dialect), dialect.required_kind(fields), map(dialect.finished, named))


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
    return RecognisedFile(_called(name, shape.dialect), shape.dialect.required_kind(shape.fields), chunks)


def _shapes(found: Iterator[records.Record]) -> list[_Shape]:
    counts = Counter(tuple(flat) for record in found for flat in records.flattened(record))
    dialects = {keys: dialect_of(keys) for keys in counts}
    return [_Shape(keys, dialects[keys], dialects[keys].fields(keys), count) for keys, count in counts.most_common()]


def _called(container: str, dialect: Dialect) -> str:
    return container if dialect is PLAIN else f"{dialect.name} ({container})"


def _unknown_json(shapes: list[_Shape]) -> FootpathError:
    if not shapes:
        return FootpathError("It begins like JSON, but none of its first lines is a whole object. Export it again.")
    keys, _, fields, _ = max(shapes, key=lambda shape: len(shape.fields))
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
