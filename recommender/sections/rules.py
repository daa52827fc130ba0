"""The operator's rules for parts of the site: which hold on a page, and what they allow there.

There may be a thousand, so a pattern is compiled and matched only when a page needs it.
"""

import time
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from recommender.arrays import Flags, Floats, Ints
from recommender.catalog.page_index import PageIndex
from recommender.settings import Rule
from recommender.urls import PathPatterns
from recommender.urls.patterns import EXACT, literal_parts
from recommender.view import DAY_SECONDS


def exactly(url: str) -> str:
    """Return the pattern that covers one address and no other."""
    return url if url == "/" else url + EXACT


def today() -> int:
    return int(time.time() // DAY_SECONDS)


class Pattern:
    """A path pattern. Each unquoted address that it covers begins with `prefix` and holds `part`."""

    def __init__(self, text: str) -> None:
        self.text = text
        parts = literal_parts(text)
        self.prefix, self.part = parts[0], next(filter(None, reversed(parts)), "")

    def covers(self, url: str) -> bool:
        return url in self._compiled

    @cached_property
    def _compiled(self) -> PathPatterns:
        return PathPatterns([self.text], home_alone=True)


class PageRules(NamedTuple):
    """The joint effect of the rules that hold on a page. Flags are by page number, and None restricts nothing."""

    key: Hashable = None  # part of the key of a cached list
    pins: Sequence[str] = ()
    banned: Flags | None = None
    allowed: Flags | None = None  # without a pin
    has_only: bool = False
    has_max_age: bool = False


NO_RULES = PageRules()


class Rules:
    def __init__(self, pages: PageIndex, rules: Sequence[Rule] = ()) -> None:
        self._pages, self.rules, self._home = pages, rules, pages.home
        self._scopes = [Pattern(rule.on) for rule in rules]
        self._covered: dict[str, Ints] = {}

    def matching(self, url: str, page: int | None) -> tuple[int, ...]:
        """The numbers of the rules that cover an address, or the `page` that it stands for."""
        pages, names = self._pages, {url}
        if page is not None:
            names |= {pages.urls[page], pages.hrefs.get(page, url), "/" if page == self._home else url}
        text = unquote(" ".join(names))
        return tuple(
            number
            for number, scope in enumerate(self._scopes)
            if scope.part in text and scope.prefix in text and any(map(scope.covers, names))
        )

    def combined(self, numbers: tuple[int, ...], day: int) -> PageRules:
        """The effect of some rules on a day since 1970."""
        rules, size = [self.rules[number] for number in numbers], len(self._pages.urls)
        bans = [pattern for rule in rules for pattern in rule.ban]
        banned = self.flags(bans) if bans else None
        parts = {rule.only for rule in rules if rule.only}
        max_age = min((rule.max_age_days for rule in rules if rule.max_age_days), default=0)
        allowed = np.ones(size, bool) if banned is None else ~banned
        for patterns in parts:
            allowed &= self.flags(patterns)
        if max_age:
            allowed &= ~(self.published < day - max_age)
        return PageRules(
            (numbers, day if max_age else None),
            list(dict.fromkeys(pattern for rule in rules for pattern in rule.pin)),
            banned,
            allowed if bans or parts or max_age else None,
            bool(parts),
            bool(max_age),
        )

    def flags(self, patterns: Iterable[str]) -> Flags:
        """Mark the public pages that any of the patterns covers."""
        found = np.zeros(len(self._pages.urls), bool)
        for pattern in patterns:
            found[self.covered(pattern)] = True
        return found

    def covered(self, text: str) -> Ints:
        """The public pages that a pattern covers."""
        if text not in self._covered:
            self._covered[text] = self._pages.matching([text])
        return self._covered[text]

    @cached_property
    def published(self) -> Floats:
        return self._pages.days()
