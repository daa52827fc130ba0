"""Parses JSON Lines: the logs of nginx and Caddy, and tables of views."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import polars as pl

from recommender.files.frames import not_blank
from recommender.importing.fields import fields_among

type Record = dict[str, Any]

_FEW_BRACKETS = 20
_decode = msgspec.json.Decoder(dict[str, Any]).decode


def record_of(line: str) -> Record:
    """Parse one line. A line that is not a JSON object gives an empty record."""
    # nginx writes \x22 unless told to escape for JSON.
    is_loose = line.endswith(",") or ("\\x" in line and "\\\\x" not in line)
    try:
        record = _decode(line.removesuffix(",").replace("\\x", "\\\\x") if is_loose else line)
    except (msgspec.DecodeError, RecursionError):
        return {}
    if isinstance(record.get("request"), dict) and "ts" in record:
        record = _from_caddy(record)
    # Nested values are never read, and take up to 30 times the memory of their text.
    if line.count("[") + line.count("{") > _FEW_BRACKETS:
        return {name: None if isinstance(value, list | dict) else value for name, value in record.items()}
    return record


def _from_caddy(record: Record) -> Record:
    """Flatten one of Caddy's records, and give its fields nginx's names."""
    request = record["request"]
    flat = {name: request.get(name) for name in ("method", "host", "uri")}
    flat |= {"ts": record["ts"], "status": record.get("status")}
    flat["remote_addr"] = request.get("client_ip") or request.get("remote_ip") or request.get("remote_addr")
    for prefix, headers in (("http_", request.get("headers")), ("sent_http_", record.get("resp_headers"))):
        if isinstance(headers, dict):
            flat |= {prefix + name: values[0] for name, values in headers.items() if values and type(values) is list}
    return flat


def records(chunks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    for chunk in chunks:
        for lines in not_blank(chunk).iter_slices(20_000):
            found = [record_of(line) for line in lines["text"]]
            # Records may differ in their keys, so each set of keys is looked up by itself.
            shapes = [tuple(record) for record in found]
            known = {shape: fields_among(shape) for shape in set(shapes)}
            names = [known[shape] for shape in shapes]
            yield lines.select("line").with_columns(
                pl.Series(field, [_text(r.get(n.get(field, ""))) for r, n in zip(found, names, strict=True)], pl.String)
                for field in {field for fields in known.values() for field in fields}
            )


def _text(value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value) if type(value) is int else None
