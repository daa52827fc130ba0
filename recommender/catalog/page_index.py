"""Numbers for pages, so that models can be arrays, and the merging of pages that are one."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from recommender.arrays import Flags, Ints
from recommender.catalog.page import Page
from recommender.catalog.titles import shorten
from recommender.urls import PathPatterns


class PageIndex(Struct, frozen=True):
    """Every page that the catalog or the log knows, by number."""

    urls: list[str]
    merged: Ints  # the page that stands for this one in the models: itself, unless it is an alias
    public: Flags  # may be named to a visitor; never an alias
    titles: dict[int, str]  # of public pages only
    hrefs: dict[int, str]  # where it is not the URL

    @classmethod
    def of(cls, catalog: Mapping[str, Page], visited: Iterable[str]) -> Self:
        urls = sorted({*catalog, *visited})
        numbers = {url: number for number, url in enumerate(urls)}
        merged = np.arange(len(urls), dtype=np.int32)
        named: dict[int, Page] = {}
        by_target: dict[str, int] = {}
        for url, page in sorted(_canonical_pages(catalog).items()):
            # Two pages that would send a visitor to one address are one page too.
            number = by_target.setdefault(page.href or page.url, numbers[page.url])
            merged[numbers[url]] = number
            named.setdefault(number, page)
        public = np.zeros(len(urls), bool)
        public[list(named)] = True
        titles = shorten([page.title for page in named.values()])
        return cls(
            urls,
            merged,
            public,
            {number: title or urls[number] for number, title in zip(named, titles, strict=True)},
            {number: page.href for number, page in named.items() if page.href},
        )

    def matching(self, patterns: Sequence[str]) -> list[int]:
        """The public pages that path patterns cover, by their URL or by the address that is linked to."""
        if not patterns:
            return []
        covered, hrefs = PathPatterns(patterns), self.hrefs
        return [
            page for page in self.titles if self.urls[page] in covered or (page in hrefs and hrefs[page] in covered)
        ]

    def without(self, pages: Set[int]) -> Self:
        """Return a copy in which these pages are not public."""
        public = self.public.copy()
        public[list(pages)] = False
        titles, hrefs = (
            {page: named[page] for page in named if page not in pages} for named in (self.titles, self.hrefs)
        )
        return replace(self, public=public, titles=titles, hrefs=hrefs)

    def numbers(self) -> dict[str, int]:
        """Each URL's own number."""
        return {url: number for number, url in enumerate(self.urls)}

    def merged_numbers(self) -> dict[str, int]:
        """The number that stands for each URL in the models."""
        return dict(zip(self.urls, self.merged.tolist(), strict=True))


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
