"""Link ids. tracker_js derives the same ones for links that scripts add.

An id is the CRC-32 of the link's target in eight hex digits, a dash, and the link's number among the page's links
with that hash, from 0. The target is the `href` as written, trimmed, less the site's own origin.
"""

import re
from collections.abc import Iterable
from zlib import crc32

from recommender.markup import tags

_LINKS = tags.wanted([b"a"])


def own_origin(origins: Iterable[str]) -> re.Pattern[bytes]:
    """Return a pattern for the start of a URL that names one of these origins, with either scheme or none."""
    hosts = b"|".join(re.escape(origin.partition("//")[2].encode()) for origin in origins)
    return re.compile(rb"(?:https?:)?//(?:%b)(?::(?:80|443))?(?=[/?#]|\Z)" % (hosts or b"(?!)"), re.I)


class LinkIds:
    """Gives out the ids of one page, in the order of its links."""

    def __init__(self, own: re.Pattern[bytes]) -> None:
        self.given = 0
        self._own = own
        self._counts: dict[int, int] = {}

    def next(self, href: bytes) -> bytes:
        return self.of_targets(without(self._own, [href.strip()]))[0]

    def of_targets(self, targets: list[bytes]) -> list[bytes]:
        digests = list(map(crc32, targets))
        return list(map(b"%08x-%d".__mod__, zip(digests, self.numbers(digests), strict=True)))

    def numbers(self, digests: list[int]) -> tuple[int, ...]:
        """Number the next links, whose targets have these hashes."""
        numbers, counts = [], self._counts
        for digest in digests:
            number = counts[digest] = counts.get(digest, -1) + 1
            numbers.append(number)
        self.given += len(digests)
        return tuple(numbers)


def without(origin: re.Pattern[bytes], hrefs: list[bytes], instead: bytes = b"") -> list[bytes]:
    """Return the addresses with this origin, where they name it, replaced by `instead`."""
    found = list(map(origin.match, hrefs))
    if not any(found):
        return hrefs
    return [instead + href[start.end() :] if start else href for href, start in zip(hrefs, found, strict=True)]


def stamp(page: bytes, origins: Iterable[str]) -> bytes:
    """Add to each link the data-fp that the proxy would. It goes first, so a parser prefers it to an existing one."""
    ids, scanner = LinkIds(own_origin(origins)), tags.Scanner(_LINKS)
    pieces, at = [], 0
    for name, tag in scanner.scan(page):
        if name == b"a" and (href := tags.attribute(tag, b"href")) is not None:
            pieces += [page[at : tag.end("name")], b' data-fp="%b"' % ids.next(href)]
            at = tag.end("name")
    return b"".join([*pieces, page[at:]])
