"""Reads records, which may be nested: JSON Lines, JSON arrays, and the rows of tables that hold JSON or lists."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec
import polars as pl

from recommender.errors import FootpathError
from recommender.files.frames import CHUNK_CHARACTERS, not_blank
from recommender.files.tables import MAX_CELL
from recommender.importing.formats import matomo
from recommender.importing.formats.dialects import Dialect
from recommender.importing.formats.wrappers import parse_unwrapping

type Record = dict[str, Any]

HOLDS_JSON = ("properties", "event_params")  # in a table, as text
_AT_ONCE = 10_000
_DEEPEST = 3
_MOST_FIELDS = 1000
_decode = msgspec.json.Decoder().decode
_START = re.compile(r"\s*(?:\[\s*\{|\{\s*\n)")
_BETWEEN = re.compile(r"[\s,\[\]]*")
_decoder = json.JSONDecoder()


def record_of(line: str) -> Record:
    """Parse one line. A line that is not a JSON object gives an empty record."""
    # nginx writes \x22 unless it is set to escape for JSON.
    is_loose = line.endswith(",") or ("\\x" in line and "\\\\x" not in line)
    record = _parsed(line.removesuffix(",").replace("\\x", "\\\\x") if is_loose else line)
    return record if isinstance(record, dict) else {}


def _parsed(text: str) -> object:
    try:
        return _decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None


def flattened(record: Record) -> list[Record]:
    """Return the flat records in one, with names like `httpRequest.status`. Only a Matomo visit holds several."""
    if "idVisit" in record and (found := matomo.actions(record)):
        return found
    if isinstance(record.get("request"), dict) and "ts" in record:
        return [_from_caddy(record)]
    for name in HOLDS_JSON:
        if isinstance(text := record.get(name), str):
            held = _parsed(text)
            record[name] = held.get(name, held) if isinstance(held, dict) else held
    return [_flat(record, "", {})]


def _flat(record: Record, prefix: str, flat: Record) -> Record:
    nested = []
    for name, value in record.items():
        if type(value) is dict or type(value) is list:
            nested.append((prefix + name, value))
        else:
            flat[prefix + name] = value
    for name, value in nested:
        if type(value) is list:  # GA4 has a list of keys, each with its value under the name of its type
            pairs = (pair for pair in value if type(pair) is dict and type(pair.get("value")) is dict)
            value = {str(pair.get("key")): next(filter(None, pair["value"].values()), None) for pair in pairs}
        if len(flat) + len(value) < _MOST_FIELDS and prefix.count(".") < _DEEPEST:
            _flat(value, name + ".", flat)
    return flat


def _from_caddy(record: Record) -> Record:
    """Flatten one of Caddy's records, and give its fields nginx's names."""
    request = record["request"]
    flat = {name: request.get(name) for name in ("method", "host", "uri")}
    flat |= {name: record.get(name) for name in ("ts", "status", "size")}
    peer = request.get("remote_ip") or request.get("remote_addr")
    flat["remote_addr"] = request.get("client_ip") or peer
    for prefix, headers in (("http_", request.get("headers")), ("sent_http_", record.get("resp_headers"))):
        if isinstance(headers, dict):
            flat |= {prefix + name: values[0] for name, values in headers.items() if values and type(values) is list}
    # `client_ip` is the connection's unless Caddy trusts that, and then it may still be the edge of a CDN.
    if flat["remote_addr"] != peer and "http_Cf-Connecting-Ip" not in flat:
        flat["real_client_ip"] = flat["remote_addr"]
    return flat


class FieldReader:
    """Reads the known fields of numbered records into a table."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._known: dict[int, dict[str, str]] = {}

    def _fields(self, keys: tuple[str, ...]) -> dict[str, str]:
        """Records may differ in their keys, so each set is looked up by itself. Only its hash is kept."""
        if (fields := self._known.get(shape := hash(keys))) is None:
            if len(self._known) > _AT_ONCE:
                self._known.clear()
            fields = self._known[shape] = self._dialect.fields(keys)
        return fields

    def __call__(self, numbered: Iterable[tuple[int, Record]]) -> pl.DataFrame:
        numbers, rows = [], []
        for line, record in numbered:
            for flat in flattened(record):
                numbers.append(line)
                named = self._fields(tuple(flat)).items()
                rows.append(
                    {field: cell if type(cell := flat.get(name)) is str else _text(cell) for field, name in named}
                )
        fields = set().union(*rows)
        columns = {field: [row.get(field) for row in rows] for field in fields}
        frame = pl.DataFrame(columns, dict.fromkeys(fields, pl.String))
        lines = pl.DataFrame({"line": numbers}, {"line": pl.UInt32})
        return self._dialect.finished(lines.with_columns(frame.get_columns()))


def json_lines(chunks: Iterable[pl.DataFrame], dialect: Dialect) -> Iterator[pl.DataFrame]:
    read = FieldReader(dialect)
    for chunk in chunks:
        for lines in not_blank(chunk).iter_slices(_AT_ONCE):
            yield parse_unwrapping(lines, lambda some: read((at, record_of(text)) for at, text in some.iter_rows()))


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value) if isinstance(value, int) else None


def is_array(stream: io.BufferedReader) -> bool:
    start = stream.peek()[:256]
    return bool(_START.match(start.decode(json.detect_encoding(start), "ignore")))


def object_lines(stream: io.BufferedReader) -> Iterator[pl.DataFrame]:
    """Split a JSON array, or indented objects, into tables of each object's first `line` and its `text`."""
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
