"""The pages of a map, and the weighted edges between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from recommender.arrays import Flags, Ints, highest
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import Link, Page
from recommender.catalog.page_index import PageIndex
from recommender.content.model import Content, PageKind
from recommender.models import markov
from recommender.sections.map import paths
from recommender.sections.map.placement import by_subject, chapters

# In visitors. They shape a new site's map, and soon count for little beside its traffic.
CONTENT_LINK, MENU_LINK = 0.2, 0.02
_LINKS_READ = 5  # of those to one page, for titles
_OUTSIDE = -1


@dataclass(frozen=True)
class MapGraph:
    """The weighted graph of a map. Pages are numbered afresh, so nothing about one left out can reach the map."""

    urls: list[str]
    titles: list[str]
    crawled: Flags
    home: int
    folders: Ints  # for each page, its chapter, the nearest one above it by path, or else the home page
    filed: Flags  # it hangs below that page, whatever the links and the traffic say
    in_chapter: Flags
    kinds: Ints
    traffic: sparse.csr_array
    links: sparse.csr_array
    rare: sparse.csr_array  # the links that are not on nearly every page
    places: sparse.csr_array  # each link's place on its page, from 1
    inbound: list[list[tuple[int, Link]]]  # some of the content links to each page, with the pages that they are on

    @classmethod
    def of(
        cls,
        pages: PageIndex,
        chosen: Flags,
        moves: markov.Moves,
        catalog: Mapping[str, Page],
        content: Content | None = None,
    ) -> Self:
        """Make the graph of the `chosen` pages: at least one, and no alias. With `content`, it goes by subject."""
        numbers = np.flatnonzero(chosen).tolist()
        size = len(numbers)
        renumbered = np.where(chosen, chosen.cumsum() - 1, _OUTSIDE)
        urls = [pages.urls[number] for number in numbers]
        titles = [pages.titles.get(number, url) for number, url in zip(numbers, urls, strict=True)]
        titles = [paths.title(url) if title == url else title for url, title in zip(urls, titles, strict=True)]

        inside = chosen[moves.source] & chosen[moves.target]
        moves = markov.Moves._make(part[inside] for part in moves)
        source, target, weight = markov.capped(moves, len(chosen))
        traffic = sparse.csr_array((weight, (renumbered[source], renumbered[target])), shape=(size, size))

        leaving = traffic.sum(axis=1)
        home = _OUTSIDE if pages.home is None else int(renumbered[pages.home])
        if home == _OUTSIDE:
            home = min(range(size), key=lambda page: (len(paths.segments(urls[page])), -leaving[page]))
        crawled = pages.public[chosen]
        folders: Ints = np.array(paths.folder_pages(urls, home, crawled, leaving))
        kinds: Ints = np.full(size, PageKind.UNKNOWN)
        filed = np.zeros(size, bool)
        if content is not None:
            kinds, subjects = content.kinds[chosen], np.append(renumbered, [_OUTSIDE])[content.subjects[chosen]]
            folders, filed = by_subject(urls, home, folders, kinds, subjects)
        graph = LinkGraph.of(catalog, pages)
        graph = graph.only(chosen[graph.source] & chosen[graph.target])
        graph = graph._replace(source=renumbered[graph.source], target=renumbered[graph.target])
        in_chapter = np.zeros(size, bool)
        for page, chapter in chapters(graph, urls, catalog, home, folders).items():
            if not filed[page]:
                folders[page], filed[page], in_chapter[page] = chapter, True, True
        # Siblings are in the order in which their parent first names them, be it in a menu.
        graph, first = graph.distinct(), graph._replace(in_main=np.zeros_like(graph.in_main)).distinct()
        weight = np.where(graph.in_main, CONTENT_LINK, MENU_LINK)
        _, everywhere = graph.spread(size)
        links, rare, places = (
            sparse.csr_array((values, (edges.source, edges.target)), shape=(size, size))
            for edges, values in ((graph, weight), (graph, weight * ~everywhere), (first, first.position + 1))
        )
        rare.eliminate_zeros()
        inbound = _inbound(graph.only(graph.in_main), urls, folders, catalog)
        return cls(
            urls, titles, crawled, home, folders, filed, in_chapter, kinds, traffic, links, rare, places, inbound
        )


def _inbound(
    graph: LinkGraph, urls: list[str], folders: Ints, catalog: Mapping[str, Page]
) -> list[list[tuple[int, Link]]]:
    read = folders[graph.target] == graph.source
    read[highest(graph.target, -graph.source, _LINKS_READ)] = True
    inbound: list[list[tuple[int, Link]]] = [[] for _ in urls]
    for source, target, _, position, _ in np.column_stack(graph.only(read)).tolist():
        inbound[target].append((source, catalog[urls[source]].links[position]))
    return inbound
