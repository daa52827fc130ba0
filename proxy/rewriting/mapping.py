"""Finding the origin's address in the attributes that the proxy maps. None of them holds data that a site saves."""

import re

from recommender.markup import tags

ADDRESSES = {
    b"a": b"href",
    b"area": b"href",
    b"base": b"href",
    b"form": b"action",
    b"button": b"formaction",
    b"input": b"formaction",
    b"meta": b"content",
    # From another origin, a browser may refuse these, or keep the page's scripts away from them.
    b"script": b"src",
    b"iframe": b"src",
    b"link": b"href",
    b"use": b"href",
}
_LOADED_LINKS = frozenset({b"stylesheet", b"preload", b"modulepreload", b"manifest"})
_BEFORE_URL = re.compile(rb"""["']?\s*""")
_BEFORE_REFRESH_URL = re.compile(rb"""["']?\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?["']?""", re.I)


def origin_in(name: bytes, tag: tags.Token, origin: re.Pattern[bytes]) -> re.Match[bytes] | None:
    """Return where the address of one of the `ADDRESSES` tags names the origin, if it does."""
    if b"//" not in tag["token"] or (name == b"meta" and http_equiv(tag) != b"refresh"):
        return None
    if name == b"link" and _LOADED_LINKS.isdisjoint((tags.attribute(tag, b"rel") or b"").lower().split()):
        return None
    span = tags.find_attribute(tag, ADDRESSES[name])
    if span is None and name == b"use":
        span = tags.find_attribute(tag, b"xlink:href")
    before = span and (_BEFORE_REFRESH_URL if name == b"meta" else _BEFORE_URL).match(tag.string, *span)
    if not span or not before:
        return None
    is_quoted = before[0].startswith((b'"', b"'"))
    return origin.match(tag.string, before.end(), span[1] - is_quoted)


def http_equiv(meta: tags.Token) -> bytes:
    return (tags.attribute(meta, b"http-equiv") or b"").lower()
