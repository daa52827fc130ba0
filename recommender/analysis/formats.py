"""Formats numbers, shares, durations and times for people to read."""

import math
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal
from urllib.parse import unquote

# A share is from 0 to 1, and a time is in microseconds since 1970. `prose` is text that wraps.
type Kind = Literal["text", "prose", "count", "number", "share", "seconds", "time", "bytes"]
type Value = str | int | float | None

UNKNOWN = "–"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment(microseconds: int, zone: tzinfo) -> datetime:
    return (_EPOCH + timedelta(microseconds=microseconds)).astimezone(zone)


def is_unknown(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def written(value: Value, kind: Kind, zone: tzinfo = UTC) -> str:
    """Format a value as its kind asks. A string is taken to be formatted already."""
    if value is None or is_unknown(value):
        return UNKNOWN
    if isinstance(value, str):
        return value
    match kind:
        case "share":
            return share(value)
        case "seconds":
            return duration(value)
        case "time":
            when = moment(int(value), zone)
            return f"{when.day} {when:%b %H:%M:%S}"
        case "bytes":
            return f"{value / 1e6:,.1f} MB" if value >= 1e6 else f"{value / 1e3:,.0f} kB"
        case "count":
            return f"{value:,.0f}"
    return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"


def share(value: float) -> str:
    if 0 < value < 0.001:
        return "<0.1%"
    return f"{value:.1%}" if 0 < abs(value) < 0.0995 or 0.995 <= value < 0.9995 else f"{value:.0%}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24:,} days"
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def counted(number: float, noun: str) -> str:
    return f"{number:,.15g} {noun}{'' if number == 1 else 's'}"


def readable(text: str) -> str:
    """Undo the escapes of a path, and leave any other text as it is."""
    return unquote(text) if text.startswith("/") else text


def shortened(name: str, most: int = 32) -> str:
    """Shorten a name for a label. The middle is cut, because paths mostly differ at their ends."""
    return name if len(name) <= most else f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}"
