"""What the first bytes of a response say about where, and whether, anything may be inserted."""

import codecs
import re

from recommender.markup import tags

# Browsers look this far for a <meta> that gives the charset.
WINDOW = 1024

_METAS = tags.wanted([b"meta"])
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_SHIFTING = re.compile(rb"(?:cs)?iso-?2022|hz-gb|utf-7", re.I)
_WIDE = re.compile(rb"utf-?(?:16|32)|ucs-?[24]|(?:cs)?unicode(?:f|$)|iso-10646", re.I)


class NotOursError(Exception):
    """The response must stay as it is. The message is the reason."""


def charset_in(content_type: bytes) -> bytes | None:
    found = _CHARSET.search(content_type)
    return found[1] if found else None


def declared_charset(meta: tags.Token) -> bytes | None:
    """Raises NotOursError for a charset in which a byte that looks like `<` may be half of a letter."""
    charset = tags.attribute(meta, b"charset")
    if charset is None and (tags.attribute(meta, b"http-equiv") or b"").lower() == b"content-type":
        charset = charset_in(tags.attribute(meta, b"content") or b"")
    if charset and _SHIFTING.match(charset.strip()):
        raise NotOursError("charset")
    return charset


def untouchable_start(start: bytes, header_charset: bytes | None, complete: bool) -> int | None:
    """How many bytes must stay in front of every insertion, or None if that takes more input to tell."""
    if len(start) < len(codecs.BOM_UTF32) and not complete:
        return None
    if start.startswith(codecs.BOM_UTF8):
        return len(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or 0 in start[:4]:
        raise NotOursError("charset")
    if header_charset is not None:
        if _WIDE.match(header_charset) or _SHIFTING.match(header_charset):
            raise NotOursError("charset")
        return 0
    for name, tag in tags.Scanner(_METAS).scan(start[:WINDOW]):
        if name == b"meta" and declared_charset(tag):
            return tag.end()
    return 0 if complete or len(start) >= WINDOW else None
