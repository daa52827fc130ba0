"""The links between a site's pages, as arrays. The ranker, the map and the analyses all start from this graph."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from recommender.arrays import Flags, Floats, Ints
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex

EVERYWHERE_SHARE, EVERYWHERE_MIN_PAGES = 0.8, 4


def is_everywhere(linkers: Ints | int, candidates: Ints | int) -> Flags:
    """Whether a link is site-wide, given how many pages have it and how many could have it."""
    return np.greater_equal(linkers, np.maximum(EVERYWHERE_SHARE * candidates, EVERYWHERE_MIN_PAGES))


class LinkGraph(NamedTuple):
    """One entry for each link, by page and then in the page's order. No link acts, or leads to its own page."""

    source: Ints  # the page's own number, since an alias may have other links than its canonical page
    target: Ints  # a merged number
    in_main: Flags
    position: Ints  # in the source's `links`
    rank: Ints  # the same with the main content first, since menus lead the markup wherever they are shown

    @classmethod
    def of(cls, catalog: Mapping[str, Page], pages: PageIndex) -> Self:
        numbers = pages.merged_numbers()
        held = [catalog[url].links if url in catalog else () for url in pages.urls]
        sizes = np.fromiter(map(len, held), int, len(held))
        links = list(chain.from_iterable(held))
        source = np.arange(len(held), dtype=np.int32).repeat(sizes)
        target = np.array([-1 if link.acts else numbers.get(link.url, -1) for link in links], np.int32)
        in_main = np.array([link.in_main for link in links], bool)
        firsts = (sizes.cumsum() - sizes)[source]
        position, rank = (np.arange(len(links)) - firsts).astype(np.int32), np.empty_like(source)
        rank[(source * 2 + ~in_main).argsort(kind="stable")] = position
        return cls(source, target, in_main, position, rank).only((target >= 0) & (target != pages.merged[source]))

    def only(self, selected: Flags | Ints) -> Self:
        return type(self)(*(column[selected] for column in self))  # type: ignore[arg-type]

    def distinct(self) -> Self:
        """Keep one link from each page to each other: the first in its main content, or else the first."""
        content_first = np.argsort(~self.in_main, kind="stable")
        _, firsts = np.unique((self.source.astype(np.int64) << 32 | self.target)[content_first], return_index=True)
        return self.only(np.sort(content_first[firsts]))

    def spread(self, size: int) -> tuple[Floats, Flags]:
        """For each distinct link, the share of the other pages that have it too, and whether it is site-wide.

        A link in the text is the author's choice, so menus do not count towards it.
        """
        source, target, in_main, *_ = self
        linkers = np.where(
            in_main, np.bincount(target[in_main], minlength=size)[target], np.bincount(target, minlength=size)[target]
        )
        has_links = np.bincount(source, minlength=size) > 0
        candidates = has_links.sum() - has_links[target]
        return linkers / candidates, is_everywhere(linkers, candidates)
