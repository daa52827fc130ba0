"""Finding a page's charset, which decides whether and where anything may be inserted."""

import codecs
import re

from recommender.markup import tags

# Browsers look this far for a <meta> that gives the charset.
WINDOW = 1024

_METAS = tags.wanted([b"meta"])
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_STATEFUL = re.compile(rb"(?:cs)?iso-?2022|hz-gb|utf-7", re.I)
_WIDE = re.compile(rb"utf-?(?:16|32)|ucs-?[24]|(?:cs)?unicode(?:f|$)|iso-10646", re.I)


class SkipPageError(Exception):
    """The response must stay as it is. The message is the reason."""


def charset_in(content_type: bytes) -> bytes | None:
    found = _CHARSET.search(content_type)
    return found[1] if found else None


def declared_charset(meta: tags.Token) -> bytes | None:
    """Return a <meta>'s charset. Raise SkipPageError if in it a byte that looks like `<` may be half of a letter."""
    charset = tags.attribute(meta, b"charset")
    if charset is None and (tags.attribute(meta, b"http-equiv") or b"").lower() == b"content-type":
        charset = charset_in(tags.attribute(meta, b"content") or b"")
    if charset and _STATEFUL.match(charset.strip()):
        raise SkipPageError("charset")
    return charset


def prefix_length(start: bytes, header_charset: bytes | None, complete: bool) -> int | None:
    """Return where the BOM or the charset's <meta> ends, as insertions must follow it. None means read more."""
    if len(start) < len(codecs.BOM_UTF32) and not complete:
        return None
    if start.startswith(codecs.BOM_UTF8):
        return len(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or 0 in start[:4]:
        raise SkipPageError("charset")
    if header_charset is not None:
        if _WIDE.match(header_charset) or _STATEFUL.match(header_charset):
            raise SkipPageError("charset")
        return 0
    for name, tag in tags.Scanner(_METAS).scan(start[:WINDOW]):
        if name == b"meta" and declared_charset(tag):
            return tag.end()
    return 0 if complete or len(start) >= WINDOW else None
