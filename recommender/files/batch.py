"""Reads the trails that `footpath recommend --batch` is asked about."""

from typing import BinaryIO, NamedTuple

import msgspec

from recommender.errors import FootpathError
from recommender.files.text import read_lines, without_remarks
from recommender.files.unpacking import unpacked
from recommender.urls import UrlRules, clean

_SHAPE = 'Each line must be like {"visitor": "ann", "trail": ["/", "/about"]}, where the visitor is optional.'


class _Line(msgspec.Struct):
    trail: list[str]
    visitor: str | int | None = None


class Request(NamedTuple):
    trail: list[str]  # cleaned
    visitor: str  # as an imported table spells it, or ""


def read_requests(file: BinaryIO, name: str, rules: UrlRules) -> list[Request]:
    """Read all the requests at once, so that a bad line is refused before any is answered."""
    try:
        # Verbatim, because an import stores URLs and visitors as they are spelt.
        with unpacked(file) as stream:
            lines = without_remarks(read_lines(stream, verbatim=True))
    except FootpathError as error:
        raise FootpathError(f"{name}: {error}") from None
    return [_request(text, f"Line {at} of {name}", rules) for at, text in enumerate(lines, 1) if text.strip()]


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
