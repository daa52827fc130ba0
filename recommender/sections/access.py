"""Behind a login: which pages may be named to one visitor, going by what the site has shown to that visitor's login.

Nothing here does I/O. The proxy makes an answer, fetches the pages that it `wanted`, and makes it again.
A shared proxy uses the same means to hold back the pages that were fetched only for someone else.
"""

import zlib
from collections.abc import Callable, Iterable
from typing import Self

import numpy as np

from recommender.arrays import Ints, among
from recommender.catalog import words
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.catalog.titles import from_address

MAX_MISSING = 0.25  # of the crawled words, which may have been edited since, or name the crawler's account
TEMPLATE_WORDS = 40  # so many of them may be the template's, which a refusal has too


class PageWords:
    """The words that a site has shown to one login at one address. A refusal has none."""

    def __init__(self, hashes: Ints | None = None) -> None:
        self._hashes = hashes

    @classmethod
    def shown(cls, text: str, crawled: Page, description: str = "") -> Self:
        """A page has opened if it has most of its crawled words. A wiki may refuse it with 200, under its own title."""
        named = f"{crawled.title} {crawled.about.heading}".strip()
        found = _hashes(words.words(text if named else f"{text} {from_address(crawled.url)}"))
        titled = _hashes(words.words(named))
        proof = np.setdiff1d(words.unpacked([crawled.about.words])[1], titled)
        proof = proof if len(proof) else titled
        is_described = description and cls(found).has(description)
        spare = MAX_MISSING * max(0, len(proof) - (0 if is_described else TEMPLATE_WORDS))
        return cls(found if (~among(proof, found)).sum() <= spare else None)

    @property
    def size(self) -> int:
        """In bytes."""
        return 0 if self._hashes is None else self._hashes.nbytes

    def has(self, *texts: str) -> bool:
        """Whether the page opened, with every word of these texts but one that was clipped."""
        whole = (word for text in texts for word in words.words(text) if not text.casefold().endswith(f"{word}…"))
        return self._hashes is not None and bool(among(_hashes(whole), self._hashes).all())


def _hashes(found: Iterable[str]) -> Ints:
    return np.unique(np.fromiter((zlib.crc32(word.encode()) for word in found), np.uint32))


class _Open(PageWords):
    def has(self, *texts: str) -> bool:
        return True


REFUSED, OPEN = PageWords(), _Open()


class Access:
    def __init__(self, pages: PageIndex, fetched: Callable[[int], PageWords | None]) -> None:
        """`fetched` gives None for a page that is still to be checked."""
        self.wanted: dict[int, None] = {}  # the unchecked pages that the answer names, in its order
        self._pages, self._fetched = pages, fetched

    def may_name(self, page: int) -> bool:
        """Whether a page is still a candidate."""
        return (found := self._fetched(page)) is None or found.has(*self._card(page))

    def admits(self, page: int, *texts: str) -> bool:
        """Whether an answer may show a page's card, or these texts of it. Ask only about what it then will show."""
        if (found := self._fetched(page)) is None:
            self.wanted[page] = None
        return found is None or found.has(*self._card(page), *texts)

    def _card(self, page: int) -> tuple[str, str]:
        return self._pages.titles.get(page, ""), self._pages.descriptions.get(page, "")
