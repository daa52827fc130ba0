"""Strips the prefixes and envelopes that Docker, Kubernetes, journald and syslog add to a server's line."""

from collections.abc import Callable, Iterator

import msgspec
import polars as pl

from recommender.files.frames import not_blank

_DEEPEST = 6
# The keys under which a collector keeps the line: Docker and Fluent Bit, journald, Google, CloudWatch, Loki.
_ENVELOPES = ("log", "MESSAGE", "textPayload", "jsonPayload", "message", "@message", "line")
_STAMP = r"[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9:.,]+(?:Z|[+-][0-9:]+)?"
_COLOURS = r"\x1b\[[0-9;]*m"
# What stands in front, and what replaces it. The first that fits is taken.
_PREFIXES = {
    # Caddy's console has the time only here.
    rf"({_STAMP}|[0-9][0-9.e+]+)\s+[A-Za-z]+\s+http\.log\.access[^{{]*\{{": '{"ts":"${1}",',
    r"[\w.@-]+ +\| ?": "",  # Compose and Swarm
    r"<[0-9]+>1 (?:\S+ ){5}(?:-|\[.*?\]) ": "",  # syslog, by RFC 5424
    rf"{_STAMP} std(?:out|err) [FP] ": "",  # containerd and CRI-O
    r'(?:<[0-9]+>)?(?:[^"{ ]+ +){0,6}?[\w./@-]+(?:\[[\w.]+\])?: ': "",  # syslog and journalctl
    rf"{_STAMP}\s+": "",  # docker logs -t
    r"[A-Z][a-z]{2} [ 0-9][0-9] [0-9:.]{8,} ": "",  # syslog with no tag
    r"[\w-]*\[[\w./-]+\] ?": "",  # kubectl logs --prefix, and Fly.io
    r"[\w./-]+\.log(?:[.-][\w.]+)?:": "",  # grep
    r"[A-Za-z][\w/-]* +": "",  # the name of a machine, pod or stream
}
_decode = msgspec.json.Decoder(dict[str, object]).decode


def parse_unwrapping(lines: pl.DataFrame, parse: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Parse lines into rows of fields. A line that gives no request is unwrapped and tried again."""
    parts = []
    for _ in range(_DEEPEST):
        rows = parse(lines)
        if (failed := rows.filter(~_has(rows, "time") | ~_has(rows, "target", "request", "event"))).is_empty():
            break
        if (lines := _unwrapped(lines.filter(pl.col("line").is_in(failed["line"].implode())))).is_empty():
            break
        parts.append(rows.filter(~pl.col("line").is_in(lines["line"].implode())))
    else:
        rows = parse(lines)
    return pl.concat([*parts, rows], how="diagonal").sort("line", maintain_order=True) if parts else rows


def layers(lines: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the lines, and then again those that have a wrapper, without it."""
    for _ in range(_DEEPEST + 1):
        yield lines
        if (lines := _unwrapped(lines)).is_empty():
            return


def _has(rows: pl.DataFrame, *fields: str) -> pl.Expr:
    return pl.any_horizontal(
        pl.repeat(False, pl.len()), *(pl.col(name).is_not_null() for name in fields if name in rows)
    )


def _unwrapped(lines: pl.DataFrame) -> pl.DataFrame:
    """Return the lines that have a wrapper, without the outermost one."""
    text = lines["text"].str.replace_all(_COLOURS, "")
    inner = pl.repeat(None, len(text), dtype=pl.String, eager=True)
    if len(objects := text.str.starts_with("{").arg_true()):
        inner.scatter(objects, pl.Series(map(_enclosed, text.gather(objects)), dtype=pl.String))
    for prefix, replacement in _PREFIXES.items():
        if len(found := (inner.is_null() & text.str.contains(f"^{prefix}")).arg_true()):
            inner.scatter(found, text.gather(found).str.replace(f"^{prefix}", replacement))
    inner = inner.fill_null(text)
    return not_blank(lines.with_columns(text=inner).filter(inner != lines["text"]))


def _enclosed(line: str) -> str | None:
    try:
        record = _decode(line.removesuffix(","))
        match next((record[key] for key in _ENVELOPES if record.get(key)), None):
            case str(text):
                return text
            case dict(fields):
                return msgspec.json.encode(fields).decode()
            case list(numbers):  # journald's way with a line that has colours
                return bytes(numbers).decode(errors="backslashreplace")
    except (ValueError, TypeError, RecursionError, msgspec.DecodeError):
        pass
    return None
