"""The pages of a map, and the weighted ways between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from recommender.arrays import Flags, Ints
from recommender.catalog.page import Link, Page
from recommender.catalog.page_index import PageIndex
from recommender.models import markov
from recommender.sections.map import paths

# In visitors. They shape a new site's map, and soon count for little beside its traffic.
CONTENT_LINK, MENU_LINK = 0.2, 0.02
EVERYWHERE_SHARE = 0.8
EVERYWHERE_MIN_PAGES = 5
_LINKS_READ = 5  # of those to one page, for titles
_OUTSIDE = -1


@dataclass(frozen=True)
class MapGraph:
    """Pages are numbered afresh here, so nothing about a page that was left out can reach the map."""

    urls: list[str]
    titles: list[str]
    crawled: Flags
    home: int
    folders: Ints  # for each page, the nearest one above it by path, or else the home page
    traffic: sparse.csr_array
    links: sparse.csr_array
    telling: sparse.csr_array  # the links that are not on nearly every page
    places: sparse.csr_array  # each link's place on its page, from 1
    inbound: list[list[tuple[int, Link]]]  # some of the content links to each page, with the pages that they are on

    @classmethod
    def of(cls, pages: PageIndex, chosen: Flags, moves: markov.Moves, catalog: Mapping[str, Page]) -> Self:
        """`chosen` holds at least one page, and no alias."""
        numbers = np.flatnonzero(chosen).tolist()
        size = len(numbers)
        renumbered = np.where(chosen, chosen.cumsum() - 1, _OUTSIDE)
        by_url = {
            url: number
            for url, number in zip(pages.urls, renumbered[pages.merged].tolist(), strict=True)
            if number != _OUTSIDE
        }
        urls = [pages.urls[number] for number in numbers]
        titles = [pages.titles.get(number, url) for number, url in zip(numbers, urls, strict=True)]
        titles = [paths.title(url) if title == url else title for url, title in zip(urls, titles, strict=True)]

        inside = chosen[moves.source] & chosen[moves.target]
        moves = markov.Moves._make(part[inside] for part in moves)
        source, target, weight = markov.capped(moves, len(chosen))
        traffic = sparse.csr_array((weight, (renumbered[source], renumbered[target])), shape=(size, size))

        leaving = traffic.sum(axis=1)
        home = by_url.get("/")
        if home is None:
            home = min(range(size), key=lambda page: (len(paths.segments(urls[page])), -leaving[page]))
        crawled = pages.public[chosen]
        folders = np.array(paths.folder_pages(urls, home, crawled, leaving))
        return cls(urls, titles, crawled, home, folders, traffic, *_read_links(urls, by_url, folders.tolist(), catalog))


def _read_links(
    urls: list[str], by_url: Mapping[str, int], folders: list[int], catalog: Mapping[str, Page]
) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array, list[list[tuple[int, Link]]]]:
    size = len(urls)
    inbound: list[list[tuple[int, Link]]] = [[] for _ in urls]
    starts = [0]
    targets: list[int] = []
    in_content: list[bool] = []
    for source, url in enumerate(urls):
        found: dict[int, bool] = {}
        for link in catalog[url].links if url in catalog else ():
            target = by_url.get(link.url, source)
            if target == source or link.acts or found.get(target):
                continue
            found[target] = link.in_main
            if link.in_main and (len(inbound[target]) < _LINKS_READ or folders[target] == source):
                inbound[target].append((source, link))
        targets.extend(found)
        in_content.extend(found.values())
        starts.append(len(targets))

    columns, content = np.array(targets, np.int32), np.array(in_content, bool)
    weight = np.where(content, CONTENT_LINK, MENU_LINK)
    place = np.arange(1, len(columns) + 1) - np.repeat(starts[:-1], np.diff(starts))
    many = max(EVERYWHERE_MIN_PAGES, EVERYWHERE_SHARE * (np.count_nonzero(np.diff(starts)) - 1))
    linkers = np.bincount(columns, minlength=size), np.bincount(columns[content], minlength=size)
    everywhere = np.where(content, linkers[1][columns], linkers[0][columns]) >= many
    links, telling, places = (
        sparse.csr_array((values, columns, starts), shape=(size, size), copy=True)
        for values in (weight, weight * ~everywhere, place)
    )
    telling.eliminate_zeros()
    return links, telling, places, inbound
