"""Shortening page titles for a small panel."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

MAX_LENGTH = 120
_READ_LENGTH = 500
_SEPARATOR = re.compile(r" (?:[-–—|·•»«›‹/~]|::?|--) |: |[｜：]")


def shorten(titles: Sequence[str]) -> list[str]:
    """Remove the suffix, and then the prefix, that most titles share: it names the site and not the page."""
    tidy = [" ".join(title[:_READ_LENGTH].split()) for title in titles]
    tidy = _strip(tidy, lambda title: [title[cut.start() :] for cut in _SEPARATOR.finditer(title)], str.removesuffix)
    tidy = _strip(tidy, lambda title: [title[: cut.end()] for cut in _SEPARATOR.finditer(title)], str.removeprefix)
    return [title if len(title) <= MAX_LENGTH else title[: MAX_LENGTH - 1].rstrip() + "…" for title in tidy]


def _strip(titles: list[str], affixes_of: Callable[[str], list[str]], remove: Callable[[str, str], str]) -> list[str]:
    # Each distinct title counts once, or many pages called "News | Example" would all become "Example".
    distinct = set(titles) - {""}
    counts = Counter(affix for title in distinct for affix in affixes_of(title))
    shared = [affix for affix, count in counts.items() if count > max(1, len(distinct) / 2)]
    return [min((remove(title, affix) or title for affix in shared), key=len, default=title) for title in titles]
