"""Choosing the parent of each cluster and lone page, to make a tree under the home page."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from recommender.arrays import Flags, Ints, highest
from recommender.content import matrices
from recommender.models.markov import SMOOTHING
from recommender.sections.map.clusters import THRESHOLD, similarity
from recommender.sections.map.graph import MapGraph

FOLDER_SHARE = 0.25  # of the heaviest way in, with which a folder's page keeps a page of its folder
STICKINESS = 2.0  # times the weight from the page's parent in the last map
MAX_LEVELS = 6  # of pages below the home page
_ANY = -1
_LAST_RESORT = 1e-9


def find_parents(graph: MapGraph, twin: Flags, clusters: Sequence[Sequence[int]], before: Mapping[int, int]) -> Ints:
    """Return each page's parent. A cluster's pages all get the same one."""
    size = len(graph.urls)
    edges = _edges(graph, twin, before)
    leaving = edges.sum(axis=1) + SMOOTHING
    source, target, weight = edges.row, edges.col, edges.data
    # Counted in clicks, a menu or one stray step would put every page at depth 1 or 2.
    surprise = sparse.csr_array((np.log(leaving[source] / weight), (source, target)), shape=(size, size))
    depth = dijkstra(surprise, indices=graph.home)

    block = np.arange(size)
    for pages in clusters:
        block[pages] = pages[int(depth[pages].argmin())]
    downward = depth[source] < depth[block[target]]
    sent = sparse.coo_array((weight[downward], (block[target[downward]], source[downward])), shape=(size, size))
    sent.sum_duplicates()
    best = highest(sent.row, sent.data, 1)
    parents = np.full(size, graph.home)
    parents[sent.row[best]] = sent.col[best]

    # Page 2, page 3 and so on would make a chain of any length.
    levels = np.zeros(size, int)
    for page in np.lexsort((block != np.arange(size), depth[block])).tolist():
        if page != graph.home:
            parent = parents[block[page]]
            parents[page] = parent if levels[parent] < MAX_LEVELS else parents[parent]
            levels[page] = levels[parents[page]] + 1
    return parents


def _edges(graph: MapGraph, twin: Flags, before: Mapping[int, int]) -> sparse.coo_array:
    size = len(graph.urls)
    pages = np.arange(size)
    weights = (graph.traffic + _links(graph)).tocoo()
    source, target = weights.row, weights.col
    source = np.where(twin[source], graph.home, source)
    earlier = np.full(size, _ANY)
    earlier[list(before)] = list(before.values())
    weight = weights.data * np.where(earlier[target] == source, STICKINESS, 1)

    folders = np.where(twin, graph.home, graph.folders)
    from_folder = source == folders[target]
    sent = np.bincount(target[from_folder], weight[from_folder], size)
    heaviest = np.zeros(size)
    np.maximum.at(heaviest, target, weight)
    kept_by_folder = twin | graph.filed | (sent >= FOLDER_SHARE * heaviest) | (graph.links[folders, pages] > 0)
    # Otherwise a parent that still sends the most could lose the page by becoming a little deeper.
    kept_by_earlier = np.zeros(size, bool)
    kept_by_earlier[target[(earlier[target] == source) & (weight == heaviest[target])]] = True
    keeper = np.select([kept_by_folder, kept_by_earlier], [folders, earlier], _ANY)[target]
    used = (keeper == source) | (keeper == _ANY)

    # Every page needs a way in. Among pages that nothing else reaches, the busiest comes first.
    need = _LAST_RESORT * (1 + weights.sum(axis=1))
    source = np.concatenate((source[used], folders, np.full(size, graph.home)))
    target = np.concatenate((target[used], pages, pages))
    weight = np.concatenate((weight[used], need, need * _LAST_RESORT**3))
    apart = source != target
    edges = sparse.coo_array((weight[apart], (source[apart], target[apart])), shape=(size, size))
    edges.sum_duplicates()
    return edges


def _links(graph: MapGraph) -> sparse.coo_array:
    """The links that can give a page its parent. If its own folder links to it, links from elsewhere do not count."""
    links = graph.links.tocoo(copy=True)
    folder, above = graph.folders[links.col], links.row
    inside = folder == graph.home
    for _ in range(MAX_LEVELS):
        inside |= above == folder
        above = graph.folders[above]
    links.data[~inside & (np.bincount(links.col, inside, len(graph.urls)) > 0)[links.col]] = 0
    return links


def twins_of_home(graph: MapGraph) -> Flags:
    """Find other addresses of the home page in a log: they send as many people to the same pages."""
    traffic = graph.traffic
    lengths = matrices.lengths(traffic)
    cosine = traffic @ traffic[[graph.home]].toarray().ravel() / np.maximum(lengths * lengths[graph.home], 1e-9)
    busy = lengths >= lengths[graph.home] / 2
    guessed = ~graph.crawled & np.array([url.startswith("/") for url in graph.urls])
    twins: Flags = guessed & busy & (graph.folders == graph.home) & (similarity(cosine) >= THRESHOLD)
    return twins
