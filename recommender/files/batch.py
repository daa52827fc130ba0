"""Reading the trails that `footpath recommend --batch` is asked about."""

import io
from typing import BinaryIO, NamedTuple

import msgspec

from recommender.errors import FootpathError
from recommender.urls import UrlRules, clean

_SHAPE = 'Each line must be like {"visitor": "ann", "trail": ["/", "/about"]}, where the visitor is optional.'


class _Line(msgspec.Struct):
    trail: list[str]
    visitor: str | int | None = None


class Request(NamedTuple):
    trail: list[str]  # cleaned
    visitor: str  # as an imported table spells it, or ""


def read_requests(file: BinaryIO, name: str, rules: UrlRules) -> list[Request]:
    """Read every line before any is answered, so that a bad one leaves no partial output. Blank ones are skipped."""
    requests = []
    try:
        for number, text in enumerate(io.TextIOWrapper(file, "utf-8-sig"), 1):
            if text.strip():
                requests.append(_request(text, f"Line {number} of {name}", rules))
    except UnicodeDecodeError:
        raise FootpathError(f"{name} is not UTF-8 text. Save it as UTF-8, uncompressed.") from None
    return requests


def _request(text: str, where: str, rules: UrlRules) -> Request:
    try:
        line = msgspec.json.decode(text, type=_Line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FootpathError(f"{where} cannot be read ({error}). {_SHAPE}") from None
    trail = []
    for url in map(str.strip, line.trail):
        if not url.lower().startswith(("/", "http://", "https://")) or (page := clean(url, rules)) is None:
            raise FootpathError(f"{where} has {url[:80]!r} in its trail. Give a path that begins with /, or a web URL.")
        trail.append(page)
    return Request(trail, "" if line.visitor is None else str(line.visitor))
