"""Operations on sparse matrices whose cost stays in proportion to the number of pages."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.arrays import Floats, Ints

_POSTINGS = 100  # the pages that a column is searched for, at most
_BLOCK = 512  # rows
_CHUNK = 4_000_000  # entries


def matrix(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> csr_array:
    """Build a matrix from its entries. Those in one place add up."""
    return csr_array((values.astype(np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def blocks(rows: csr_array) -> Iterator[csr_array]:
    """Copy a few rows at a time, so that work on them takes little memory."""
    return (rows[start : start + _BLOCK] for start in range(0, rows.shape[0] or 1, _BLOCK))


def by_blocks(work: Callable[..., csr_array], *matrices: csr_array) -> csr_array:
    return vstack(list(map(work, *map(blocks, matrices))), "csr")


def lengths(rows: csr_array) -> Floats:
    found: Floats = np.sqrt(csr_array((rows.data**2, rows.indices, rows.indptr), shape=rows.shape).sum(axis=1))
    return found


def unit(rows: csr_array) -> csr_array:
    """Scale each row to length 1, in place."""
    rows.data /= lengths(rows).repeat(np.diff(rows.indptr))
    return rows


def idf(rows: csr_array, among: int | Floats) -> Floats:
    """The inverse document frequency of each column, `among` so many documents."""
    uses = np.bincount(rows.indices, minlength=rows.shape[1]).astype(np.float32)
    return np.log((among + 1) / (uses + 0.5))


def strongest(rows: csr_array, count: int) -> csr_array:
    """Keep the `count` highest entries of each row."""
    kept, starts = np.ones(rows.nnz, bool), rows.indptr
    for row in np.flatnonzero(np.diff(starts) > count).tolist():
        span = slice(starts[row], starts[row + 1])
        kept[span][rows.data[span].argpartition(-count)[:-count]] = False
    starts = np.append(0, np.diff(starts).clip(max=count).cumsum()).astype(np.int32)
    return csr_array((rows.data[kept], rows.indices[kept], starts), shape=rows.shape)


def nearest(queries: csr_array, pages: csr_array, count: int) -> csr_array:
    """For each query, about the `count` pages that have the highest products with it."""
    used = np.unique(queries.indices)
    queries, postings = queries[:, used], strongest(pages.T.tocsr(), _POSTINGS)[used]
    return by_blocks(lambda block: strongest(block @ postings, count), queries)


def products(left: csr_array, right: csr_array, ones: Ints, others: Ints) -> Floats:
    """The product of row `ones[i]` of `left` with row `others[i]` of `right`, for each i."""
    work = (np.diff(left.indptr)[ones] + np.diff(right.indptr)[others]).cumsum()
    cuts = [0, *np.flatnonzero(np.diff(work // _CHUNK)).tolist(), len(ones)]
    parts = [left[ones[start:end]].multiply(right[others[start:end]]).sum(axis=1) for start, end in pairwise(cuts)]
    return np.concatenate(parts, dtype=np.float32)


def entries(rows: csr_array, ones: Ints, others: Ints) -> Floats:
    return rows[ones, others] if len(ones) else np.empty(0, np.float32)
