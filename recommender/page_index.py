"""Numbers for pages, so that models can be arrays, and the merging of pages that are one."""

from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np
from msgspec import Struct

from recommender.catalog.page import Page
from recommender.models.sparse import Flags, Ints
from recommender.titles import shorten

_MAX_HOPS = 20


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
        for url in sorted(catalog):
            page = catalog[_canonical(url, catalog)]
            if page.public:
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

    def numbers(self) -> dict[str, int]:
        """Each URL's own number."""
        return {url: number for number, url in enumerate(self.urls)}

    def merged_numbers(self) -> dict[str, int]:
        """The number that stands for each URL in the models."""
        return dict(zip(self.urls, self.merged.tolist(), strict=True))


def _canonical(url: str, catalog: Mapping[str, Page]) -> str:
    """The last public page along `same_as`, or `url` if there is none. A cycle is one page, its first by name."""
    chain = [url]
    while (following := catalog[chain[-1]].same_as) in catalog and len(chain) <= _MAX_HOPS:
        if following in chain:
            start = chain.index(following)
            chain[start:] = sorted(chain[start:], reverse=True)
            break
        chain.append(following)
    return next((page for page in reversed(chain) if catalog[page].public), url)
