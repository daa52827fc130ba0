"""Building the map's tree from its graph, and deciding whether it is worth a tab."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence

import numpy as np
from msgspec.structs import replace

from recommender.catalog.titles import distinguishing_words
from recommender.content.model import PageKind
from recommender.sections.map import clusters, hierarchy, naming, paths
from recommender.sections.map.clusters import PageCluster
from recommender.sections.map.graph import MapGraph
from recommender.sections.map.tree import NO_NODE, ROOT, Node, SiteMap

_COMPARED = 50
MIN_PAGES = 3  # of a cluster that is worth a click to a visitor
_NUMBER = re.compile(r"\d+")
MIN_BRANCHES = 2
LONGEST_ROW = 50  # or a quarter of the site, if that is more


def build(graph: MapGraph, before: SiteMap, *, every_cluster: bool) -> SiteMap:
    """Build the map. Ties are settled as in `before`. Unless `every_cluster`, only helpful clusters get a node."""
    numbers = {url: number for number, url in enumerate(graph.urls)}
    earlier = [PageCluster(kind, [numbers[url] for url in urls if url in numbers]) for kind, urls in before.clusters]
    earlier_parents = {
        numbers[node.url]: numbers[was]
        for number, node in enumerate(before.nodes[1:], 1)
        if node.kind == "page" and node.url in numbers and (was := before.page_above(number).url) in numbers
    }
    twin = hierarchy.twins_of_home(graph)
    found = clusters.find(graph.traffic + graph.rare, [graph.home, *twin.nonzero()[0].tolist()], earlier)
    least = 2 if every_cluster else MIN_PAGES
    parts = [part for cluster in found for part in _by_folder(graph, cluster) if len(part.pages) >= least]
    # A chapter's pages are read in their order.
    parts = [part for part in parts if every_cluster or not graph.in_chapter[part.pages].any()]
    named = [(cluster, naming.candidates(graph, cluster.pages)) for cluster in parts]
    named = [(cluster, titles) for cluster, titles in named if titles or every_cluster]
    parents = hierarchy.find_parents(graph, twin, [cluster.pages for cluster, _ in named], earlier_parents)

    # The site's own order, which traffic does not change.
    places = graph.places[parents, np.arange(len(parents))].tolist()
    order = sorted(range(len(places)), key=lambda page: (places[page] or np.inf, _natural(graph.titles[page])))
    # But listings with no content below them, such as months and tags, come after all else.
    is_bare = graph.filed & (graph.kinds == PageKind.LISTING)
    is_bare[parents[graph.kinds == PageKind.CONTENT]] = False
    order.sort(key=is_bare.tolist().__getitem__)
    below: dict[int, list[int]] = defaultdict(list)
    for page in order:
        if page != graph.home:
            below[int(parents[page])].append(page)
    groups: dict[int, list[tuple[PageCluster, list[str]]]] = defaultdict(list)
    for cluster, titles in named:
        groups[int(parents[cluster.pages[0]])].append((cluster, titles))

    nodes = [Node("page", graph.urls[graph.home], graph.titles[graph.home], NO_NODE)]
    waiting = [(graph.home, 0)]
    sites_own: set[int] = set()  # the nodes that are parts of the site, and not an accident of its traffic
    for parent, parent_node in waiting:
        cluster_of = _titled(graph, parent, below[parent], groups[parent], every_cluster)
        if len(below[parent]) > 1 and _heads_a_section(graph, parent, int(parents[parent]), below[parent]):
            sites_own.add(parent_node)
        cluster_nodes: dict[str, int] = {}
        uses = Counter(graph.titles[page] for page in below[parent])
        for page in below[parent]:
            above = parent_node
            if page in cluster_of:
                cluster, title = cluster_of[page]
                first = graph.urls[cluster.pages[0]]
                above = cluster_nodes.setdefault(first, len(nodes))
                if above == len(nodes):
                    nodes.append(Node(cluster.kind, first, title, parent_node))
                    sites_own.update([above] if naming.is_given_by_site(graph, cluster.pages, title) else [])
            url, title = graph.urls[page], graph.titles[page]
            waiting.append((page, len(nodes)))
            if uses[title] > 1 and not every_cluster:
                words = distinguishing_words(title, url, [graph.urls[other] for other in below[parent][:_COMPARED]])
                title = f"{title} ({words})" if words else title
            nodes.append(Node("page", url, title, above))
    tree = SiteMap(nodes, [(cluster.kind, [graph.urls[page] for page in cluster.pages]) for cluster in found])
    return replace(tree, has_shape=has_shape(tree, sites_own))


def _heads_a_section(graph: MapGraph, page: int, above: int, children: list[int]) -> bool:
    """Whether the site itself puts pages below this one, and they are not just its neighbours in a list."""
    if graph.kinds[page] != PageKind.CONTENT or (graph.folders[children] == page).any():
        return True
    return not graph.links[np.full(len(children), above), children].any()


def _by_folder(graph: MapGraph, cluster: PageCluster) -> list[PageCluster]:
    """Split clusters by folder, so that none draws a page out of the section in which the site has put it."""
    parts = defaultdict(list)
    for page in cluster.pages:
        parts[graph.folders[page] if graph.crawled[page] else None].append(page)
    return [PageCluster(cluster.kind, pages) for pages in parts.values()]


def _titled(
    graph: MapGraph,
    parent: int,
    children: Sequence[int],
    groups: list[tuple[PageCluster, list[str]]],
    every_cluster: bool,
) -> dict[int, tuple[PageCluster, str]]:
    """For each child in a cluster that gets a node, that cluster and a title that no neighbour has."""
    if not groups:
        return {}
    taken = {title.casefold() for title in (graph.titles[parent], *paths.folder_titles(graph.urls[parent]))}
    cluster_of: dict[int, tuple[PageCluster, str]] = {}
    for cluster, titles in sorted(groups, key=lambda group: -len(group[0].pages)):
        title = next((title for title in titles if title.casefold() not in taken), "")
        if every_cluster or (title and len(cluster.pages) < len(children)):
            title = title or naming.by_example(graph, cluster.pages)
            taken.add(title.casefold())
            cluster_of |= dict.fromkeys(cluster.pages, (cluster, title))
    return cluster_of


def _natural(title: str) -> str:
    return _NUMBER.sub(lambda number: number[0].zfill(12), title.casefold())


def has_shape(tree: SiteMap, parts: Container[int]) -> bool:
    """Whether most pages are in sections of the site's own making, and of a size to browse.

    `parts` are the nodes that stand for a folder, a chapter, a listing or a heading.
    """
    nodes, children = tree.nodes, tree.children()
    pages = sum(node.kind == "page" for node in nodes)
    branches = [
        number
        for number, node in enumerate(nodes)
        if number != ROOT and number in parts and 1 < len(children[number]) <= max(LONGEST_ROW, pages / 4)
        if node.kind != "page" or paths.first_page(node.url) == node.url
    ]
    placed = {*branches, *(child for branch in branches for child in children[branch])}
    return len(branches) >= MIN_BRANCHES and 2 * sum(nodes[number].kind == "page" for number in placed) >= pages
