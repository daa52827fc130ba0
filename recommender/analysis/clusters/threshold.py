"""Single-linkage clustering: two trails within a threshold angle of each other share a cluster.

The result is exact, yet most pairs are never compared. A cheap first pass joins the obvious ones, and pairs that it
joined are skipped. So are pairs that share only common sub-paths too light to reach the threshold.
"""

import math
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from recommender.analysis.source import Progress, numbered
from recommender.arrays import Floats, Ints, highest

_BLOCK = 256  # rows compared with the rest at once
_PAIRS = 50_000  # checked at once
_FIRST_PASS_SUB_PATHS = 4
_ROUNDING = 1e-9


def labels_of(vectors: sparse.csr_array, degrees: float, progress: Progress) -> Ints:
    least = math.cos(math.radians(degrees)) - _ROUNDING
    spans = pairwise(vectors.indptr.tolist())
    # Equal rows are compared once. One that is short of unit length is not close even to its equal.
    is_whole = (vectors.power(2).sum(axis=1) >= least).tolist()
    numbers, _ = numbered(
        (vectors.indices[start:end].tobytes(), vectors.data[start:end].tobytes()) if is_whole[row] else row
        for row, (start, end) in enumerate(spans)
    )
    return _components(vectors[np.unique(numbers, return_index=True)[1]], least, progress)[numbers]


def _components(vectors: sparse.csr_array, least: float, progress: Progress) -> Ints:
    size = vectors.shape[0]
    labels = _first_pass(vectors, least)
    order = np.lexsort((labels, -np.bincount(labels)[labels]))
    vectors, labels = vectors[order], labels[order]
    group_ends = np.append(np.flatnonzero(np.diff(labels)) + 1, size)
    rare, rest_length = _rare_part(vectors, least / 2)
    for start in range(0, size, _BLOCK):
        progress(f"Comparing path {start + 1:,} of {size:,} with the others")
        later = group_ends[group_ends.searchsorted(start, "right")]
        found = (vectors[later:] @ rare[start : start + _BLOCK].T).tocoo()
        possible = found.data + rest_length[start:][found.col] >= least
        ones, others = found.col[possible] + start, found.row[possible] + later
        labels = _joined(labels, vectors, ones, others, least)
    return labels[order.argsort()]


def _first_pass(vectors: sparse.csr_array, least: float) -> Ints:
    """Join the obvious pairs: compare each trail with those that give most weight to its heaviest sub-paths."""
    entries = vectors.tocoo()
    leaders = np.zeros(vectors.shape[1], int)
    heaviest = highest(entries.col, entries.data, 1)
    leaders[entries.col[heaviest]] = entries.row[heaviest]
    own = highest(entries.row, entries.data, _FIRST_PASS_SUB_PATHS)
    return _joined(np.arange(vectors.shape[0]), vectors, entries.row[own], leaders[entries.col[own]], least)


def _rare_part(vectors: sparse.csr_array, length: float) -> tuple[sparse.csr_array, Floats]:
    """Remove each row's commonest sub-paths, up to a norm of `length`. Return the rest and the norm removed."""
    entries = vectors.tocoo(copy=True)
    order = np.lexsort((-np.bincount(entries.col)[entries.col], entries.row))
    sums = np.concatenate(([0], (entries.data[order] ** 2).cumsum()))
    common = order[sums[1:] - sums[vectors.indptr[entries.row[order]]] <= length**2]
    taken = np.sqrt(np.bincount(entries.row[common], entries.data[common] ** 2, vectors.shape[0]))
    entries.data[common] = 0
    entries.eliminate_zeros()
    return entries.tocsr(), taken


def _joined(labels: Ints, vectors: sparse.csr_array, ones: Ints, others: Ints, least: float) -> Ints:
    """Merge the clusters of those pairs whose cosine is at least `least`, and return the new labels."""
    while (apart := labels[ones] != labels[others]).any():
        ones, others = ones[apart], others[apart]
        one, other, ones, others = ones[:_PAIRS], others[:_PAIRS], ones[_PAIRS:], others[_PAIRS:]
        close = vectors[one].multiply(vectors[other]).sum(axis=1) >= least
        joins = sparse.coo_array((close[close], (labels[one[close]], labels[other[close]])), shape=(len(labels),) * 2)
        labels = connected_components(joins, directed=False)[1][labels]
    return labels
