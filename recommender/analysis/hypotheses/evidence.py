"""HypTrails: the Bayesian evidence for a first-order chain whose prior is a hypothesis."""

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from recommender.analysis.hypotheses.hypothesis import Beliefs
from recommender.arrays import Floats, Ints, Rows

STRENGTHS = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


def log_evidence(sources: Ints, targets: Ints, beliefs: Beliefs) -> Floats:
    """Return the log evidence at each strength k, where a row's prior is 1 + k * (pages - 1) * its beliefs.

    A chain has one row for a page, so beliefs that depend on the history are averaged over the steps from that page.
    Only the cells that were seen count, because the others cancel out.
    """
    pages = beliefs.table.shape[1]
    counts = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(pages, pages))
    leaving = np.bincount(sources, minlength=pages)
    believed = _summed_beliefs(counts, sources, beliefs) / np.repeat(leaving, np.diff(counts.indptr))
    evidence = []
    for strength in STRENGTHS:
        total = pages + strength * (pages - 1)
        prior = 1 + strength * (pages - 1) * believed
        rows = gammaln(total) - gammaln(leaving[leaving > 0] + total)
        evidence.append(rows.sum() + (gammaln(counts.data + prior) - gammaln(prior)).sum())
    return np.array(evidence)


def _summed_beliefs(counts: sparse.csr_array, sources: Ints, beliefs: Beliefs) -> Floats:
    """For each stored cell of `counts`, sum its target's probability over the steps from its source."""
    table, pages = beliefs.table, counts.shape[0]
    uses = sparse.csr_array((np.ones(len(sources)), (sources, beliefs.rows)), shape=(pages, table.shape[0])).tocoo()
    # Go through the shorter list: the pages that a row believes in, or those that were seen after the source.
    believed = np.diff(table.indptr)[uses.col]
    short = (believed > 0) & (believed <= np.diff(counts.indptr)[uses.row])
    empty = believed == 0
    cell_sources = np.repeat(np.arange(pages), np.diff(counts.indptr))
    summed = np.bincount(uses.row[empty], uses.data[empty], pages)[cell_sources] / pages
    if len(summed):
        product = sparse.csr_array((uses.data[short], (uses.row[short], uses.col[short])), shape=uses.shape) @ table
        product.sort_indices()
        summed += product[cell_sources, counts.indices]
    long = (~short & ~empty).nonzero()[0]
    use, targets, cells = Rows(counts.indptr, counts.indices, np.arange(counts.nnz, dtype=float)).gather(uses.row[long])
    weights = Beliefs(table, uses.col[long][use]).chances(targets) * uses.data[long][use]
    return np.asarray(summed + np.bincount(cells.astype(int), weights, counts.nnz))
