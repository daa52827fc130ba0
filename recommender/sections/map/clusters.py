"""CitationCluster's three stages: complete linkage on co-citation and coupling similarity."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from recommender.arrays import Floats, Ints
from recommender.content.matrices import unit
from recommender.models.markov import SMOOTHING
from recommender.sections.map.tree import Kind

THRESHOLD = 0.5
STICKINESS = 0.1  # added to the similarity of two pages that shared a cluster in the last map
NOISE_SHARE = 0.1  # of a page's heaviest way in or out; lighter ones are noise
MAX_PAGES = 20_000
MAX_LINKAGE = 2_000  # pages compared all with all
_BLOCK = 256


class PageCluster(NamedTuple):
    kind: Kind
    pages: list[int]


def find(weights: sparse.csr_array, home: list[int], before: Sequence[PageCluster] = ()) -> list[PageCluster]:
    """Cluster every page but the addresses of `home`. `weights[a, b]` is the weight of the edge from a to b."""
    size = weights.shape[0]
    leaving, arriving = weights.sum(axis=1), weights.sum(axis=0)
    cited = unit(_without_noise(weights.T.tocsr()) @ sparse.diags_array(1 / (leaving + SMOOTHING)))
    # Every page leads home, so that says nothing.
    onward = _without_noise(weights @ sparse.diags_array(np.isin(np.arange(size), home, invert=True).astype(float)))
    # Nor does one stray step.
    has_onward = (np.diff(onward.indptr) > 1) | (onward.sum(axis=1) >= SMOOTHING)
    has_cited = np.diff(cited.indptr) > 0
    citing = unit(onward)

    free = np.zeros(size, bool)
    free[np.argsort(-(leaving + arriving), kind="stable")[:MAX_PAGES]] = True
    free[home] = False
    found = []
    stages: list[tuple[Kind, list[sparse.csr_array], Ints]] = [
        ("navigation", [cited, citing], has_cited & has_onward),
        ("category", [cited], has_cited),
        ("reference", [citing], has_onward),
    ]
    for kind, sides, known in stages:
        earlier = -1 - np.arange(size)
        for label, cluster in enumerate(before):
            if cluster.kind == kind:
                earlier[cluster.pages] = label
        pages = np.flatnonzero(free & known)
        if len(pages) > 1:
            for group in _groups(_label([side[pages] for side in sides], earlier[pages])):
                found.append(PageCluster(kind, pages[group].tolist()))
                free[pages[group]] = False
    return found


def similarity(cosine: Floats) -> Floats:
    """Turn the cosine of two unit vectors into the paper's similarity, 1 - distance / √2."""
    return 1 - np.sqrt(np.maximum(1 - cosine, 0))


def _without_noise(rows: sparse.csr_array) -> sparse.csr_array:
    rows = rows.copy()
    rows.data[rows.data < NOISE_SHARE * np.repeat(rows.max(axis=1).toarray().ravel(), np.diff(rows.indptr))] = 0
    rows.eliminate_zeros()
    return rows


def _label(sides: list[sparse.csr_array], earlier: Ints) -> Ints:
    """Give pages one label where every two of them are similar on every side."""
    # Thousands of pages that only one list leads to are one point. Equal rows have equal projections.
    random = np.random.default_rng(0)
    projections = np.hstack([side @ random.random((side.shape[1], 2)) for side in sides]).round(9)
    _, firsts, point = np.unique(projections, axis=0, return_index=True, return_inverse=True)
    sides, earlier = [side[firsts] for side in sides], earlier[firsts]
    labels = np.arange(len(firsts))
    for component in _groups(_components(sides, THRESHOLD - STICKINESS * (earlier.max() >= 0))):
        if len(component) > MAX_LINKAGE:
            component = component[np.lexsort((firsts[component], sides[0][component].argmax(axis=1)))]
        for start in range(0, len(component) - 1, MAX_LINKAGE):
            part = component[start : start + MAX_LINKAGE]
            rows = [side[part] for side in sides]
            alike = similarity(np.minimum.reduce([(row @ row.T).toarray() for row in rows]))
            alike += STICKINESS * (earlier[part, None] == earlier[part])
            merges = linkage(squareform(np.maximum(1 - alike, 0), checks=False), "complete")
            labels[part] = part[fcluster(merges, 1 - THRESHOLD, "distance") - 1]
    return labels[point.ravel()]


def _components(sides: list[sparse.csr_array], threshold: float) -> Ints:
    """The connected parts of the graph of similar pairs. No cluster spans two, and the graph is never held whole."""
    size, least = sides[0].shape[0], 1 - (1 - threshold) ** 2 - 1e-9
    labels: Ints = np.arange(size)
    for start in range(0, size, _BLOCK):
        block, later = np.arange(start, min(start + _BLOCK, size)), np.arange(start, size)
        near = None
        for side in sides:
            cosines = (side[later] @ side[block].T).tocoo()
            close = cosines.data >= least
            pairs = later[cosines.row[close]] * size + block[cosines.col[close]]
            near = pairs if near is None else np.intersect1d(near, pairs, assume_unique=True)
            # The next side need only be asked about pages that are still near another.
            later = np.flatnonzero(np.bincount(near[near // size != near % size] // size))
        assert near is not None
        ones, others = labels[near // size], labels[near % size]
        apart = ones != others
        if apart.any():
            joins = sparse.coo_array((apart[apart], (ones[apart], others[apart])), shape=(size, size))
            labels = connected_components(joins, directed=False)[1][labels]
    return labels


def _groups(labels: Ints) -> Iterator[Ints]:
    """The indices of each label that occurs more than once."""
    order = np.argsort(labels, kind="stable")
    return (group for group in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(group) > 1)
