"""Reads the requests of `footpath recommend --batch`."""

import contextlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import msgspec

from recommender.errors import FootpathError
from recommender.files.text import MAX_WHOLE_FILE, read_lines, spooled
from recommender.files.unpacking import unpacked
from recommender.urls import UrlRules, clean

_SHAPE = 'Each line must be like {"visitor": "ann", "trail": ["/", "/about"]}, where the visitor is optional.'


class _Line(msgspec.Struct):
    trail: list[str]
    visitor: str | int | None = None


class Request(NamedTuple):
    trail: list[str]  # cleaned
    visitor: str  # as an imported table spells it, or ""


@contextlib.contextmanager
def read_requests(file: BinaryIO, name: str, rules: UrlRules) -> Iterator[Iterator[Request]]:
    """Check all the requests first, so that a bad line is refused before any is answered."""
    with contextlib.ExitStack() as stack:
        try:
            with unpacked(file, MAX_WHOLE_FILE) as stream:
                # Verbatim, because an import stores URLs and visitors as they are spelt.
                lines = stack.enter_context(read_lines(stream, verbatim=True))
        except FootpathError as error:
            raise FootpathError(f"{name}: {error}") from None
        requests = (_request(text, f"Line {at} of {name}", rules) for at, text in enumerate(lines, 1) if text.strip())
        checked = stack.enter_context(spooled(msgspec.json.encode(request).decode() for request in requests))
        yield map(msgspec.json.Decoder(Request).decode, checked)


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
