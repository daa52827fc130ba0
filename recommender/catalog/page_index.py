"""Numbers for pages, so that models can be arrays, and the merging of pages that are one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from recommender.arrays import Flags, Ints
from recommender.catalog.page import Page, Price
from recommender.catalog.titles import shorten
from recommender.urls import PathPatterns, loosely

_SHOWN = ("titles", "hrefs", "descriptions", "pictures", "dates", "prices")
_MOST_SHARING = 3  # pages with one description or picture, on a small site


class PageIndex(Struct, frozen=True):
    """Every page that the catalog or the log knows, by number."""

    urls: list[str]
    merged: Ints  # the page that stands for this one in the models: itself, unless it is an alias
    public: Flags  # may be named to a visitor; never an alias
    titles: dict[int, str]  # of public pages only
    hrefs: dict[int, str]  # where it is not the URL
    descriptions: dict[int, str]
    pictures: dict[int, str]
    dates: dict[int, str]
    prices: dict[int, Price]
    # Of every page that anyone may open, which is more than may be named: a banned page is here. "" is undeclared.
    languages: dict[int, str]

    @classmethod
    def of(cls, catalog: Mapping[str, Page], visited: Iterable[str]) -> Self:
        urls = sorted({*catalog, *visited})
        numbers = {url: number for number, url in enumerate(urls)}
        merged = np.arange(len(urls), dtype=np.int32)
        named: dict[int, Page] = {}
        by_target: dict[str, int] = {}
        by_spelling: dict[tuple[str, str], int] = {}
        for url, page in sorted(_canonical_pages(catalog).items()):
            # Two pages that would send a visitor to one address are one page too.
            number = by_target.setdefault(page.href or page.url, numbers[page.url])
            # So are /faq and /FAQ/, unless their titles differ.
            number = by_target[page.href or page.url] = by_spelling.setdefault((loosely(page.url), page.title), number)
            merged[numbers[url]] = number
            named.setdefault(number, page)
        if respelled := {loose: number for (loose, _), number in by_spelling.items()}:
            for url in numbers.keys() - catalog.keys():
                merged[numbers[url]] = respelled.get(loosely(url), numbers[url])
        public = np.zeros(len(urls), bool)
        public[list(named)] = True
        titles = shorten([page.title for page in named.values()])
        return cls(
            urls,
            merged,
            public,
            {number: title or urls[number] for number, title in zip(named, titles, strict=True)},
            {number: page.href for number, page in named.items() if page.href},
            _own({number: page.about.descriptions for number, page in named.items()}),
            _own({number: page.about.pictures for number, page in named.items()}),
            {number: page.about.date for number, page in named.items() if page.about.date},
            {number: page.about.price for number, page in named.items() if page.about.price},
            {number: page.about.language for number, page in named.items()},
        )

    def language(self, page: int, declared: str = "") -> str:
        """The tag of a page's language, or "". `declared` is what it declares in a visitor's browser."""
        return declared or self.languages.get(page, "")

    def matching(self, patterns: Sequence[str]) -> list[int]:
        """The public pages that path patterns cover, by their URL or by the address that is linked to."""
        if not patterns:
            return []
        covered, hrefs = PathPatterns(patterns), self.hrefs
        return [
            page for page in self.titles if self.urls[page] in covered or (page in hrefs and hrefs[page] in covered)
        ]

    def curated(self, patterns: Sequence[str]) -> set[int]:
        """The public pages that pins or bans cover. Nobody means all by `/`, so it is the home page alone."""
        home = {int(self.merged[0])} if "/" in patterns and self.urls[:1] == ["/"] else set()
        return {*self.matching([pattern for pattern in patterns if pattern != "/"]), *(home & self.titles.keys())}

    def without(self, pages: Set[int], withdrawn: Set[int] = frozenset()) -> Self:
        """Return a copy in which these pages may not be named. Those `withdrawn` are not open to anyone either."""
        public, gone = self.public.copy(), pages | withdrawn
        public[list(gone)] = False
        named = {field: _less(getattr(self, field), gone) for field in _SHOWN}
        return replace(self, public=public, languages=_less(self.languages, withdrawn), **named)

    def numbers(self) -> dict[str, int]:
        """Each URL's own number."""
        return {url: number for number, url in enumerate(self.urls)}

    def merged_numbers(self) -> dict[str, int]:
        """The number that stands for each URL in the models."""
        return dict(zip(self.urls, self.merged.tolist(), strict=True))


def _less(texts: dict[int, str], gone: Set[int]) -> dict[int, str]:
    return {page: text for page, text in texts.items() if page not in gone}


def _own(offered: dict[int, tuple[str, ...]]) -> dict[int, str]:
    """For each page, the first of its texts that is its own, and not a default that the site gives many pages."""
    uses = Counter(text for texts in offered.values() for text in texts)
    most = max(_MOST_SHARING, len(offered) // 50)
    own = {page: next((text for text in texts if uses[text] <= most), "") for page, texts in offered.items()}
    return {page: text for page, text in own.items() if text}


def _canonical_pages(catalog: Mapping[str, Page]) -> dict[str, Page]:
    """For each URL, the last public page along `same_as`, if any. A cycle is one page, its first public one by name."""
    ends: dict[str, Page | None] = {}
    for start in catalog:
        chain: dict[str, int] = {}
        url = start
        while url in catalog and url not in ends and url not in chain:
            chain[url] = len(chain)
            url = catalog[url].same_as
        end = ends.get(url)
        if url in chain:
            cycle = [catalog[member] for member in sorted(list(chain)[chain[url] :])]
            end = next((page for page in cycle if page.public), None)
        for url in reversed(chain):
            if end is None and catalog[url].public:
                end = catalog[url]
            ends[url] = end
    return {url: end for url, end in ends.items() if end is not None}
