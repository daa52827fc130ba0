"""Scores hypotheses on the real steps: by their likelihood, and by the Bayesian evidence of HypTrails.

Unlike the loss of walks, neither favours a narrow hypothesis.
"""

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from recommender.analysis.hypotheses.hypothesis import Beliefs, Groups, Histories
from recommender.analysis.sequence.model import MAX_STEPS, Sample
from recommender.analysis.source import TrailSet
from recommender.arrays import Floats, Ints, Rows
from recommender.content.matrices import entries

STRENGTHS = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
_LEAST_GAIN = 0.01  # nats a step; a smaller gain may be significant, but does not matter
_ROUNDS = 300
_STEPS = 50_000  # plenty for a handful of shares
_SETTLED = 1e-5
_LEAST_SHARE = 1e-3  # of the last column


def log_evidence(sources: Ints, targets: Ints, beliefs: Beliefs) -> Floats:
    """Return a first-order chain's log evidence at each strength k, where the prior is 1 + k * (pages - 1) * beliefs.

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
    product = sparse.csr_array((uses.data[short], (uses.row[short], uses.col[short])), shape=uses.shape) @ table
    summed += entries(product.sorted_indices(), cell_sources, counts.indices)
    long = (~short & ~empty).nonzero()[0]
    use, targets, cells = Rows(counts.indptr, counts.indices, np.arange(counts.nnz, dtype=float)).gather(uses.row[long])
    weights = Beliefs(table, uses.col[long][use]).chances(targets) * uses.data[long][use]
    return np.asarray(summed + np.bincount(cells.astype(int), weights, counts.nnz))


def _mixture_weights(chances: Floats) -> Floats:
    """Fit mixture weights to the columns by expectation-maximisation. Each row has one step's probabilities.

    The last column is any page at random. It keeps a little, so that no new step is impossible.
    """
    weights = np.full(chances.shape[1], 1 / chances.shape[1])
    chances = chances[:: len(chances) // _STEPS + 1]
    for _ in range(_ROUNDS if len(chances) else 0):
        before, weights = weights, weights * ((1 / (chances @ weights)) @ chances) / len(chances)
        if np.abs(weights - before).max() < _SETTLED:
            break
    weights *= 1 - _LEAST_SHARE
    weights[-1] += _LEAST_SHARE
    return weights


def is_clearly_positive(gains: Floats, trails: Ints) -> bool:
    """Test whether the sum is three standard errors above 0, counted over trails, whose steps are correlated."""
    totals = np.bincount(np.unique(trails, return_inverse=True)[1], gains)
    return bool(len(totals) > 1 and totals.mean() > 3 * totals.std(ddof=1) / np.sqrt(len(totals)) + 1e-9)


class StepScorer:
    """Scores hypotheses on the real steps. Their probabilities are given as multiples of a random choice's."""

    def __init__(self, trails: TrailSet, sample: Sample, groups: Groups) -> None:
        self.steps = Histories.before_steps(trails.states, trails.starts, sample.chosen)
        self.held_out = np.isin(self.steps.trails, sample.held_out)
        self.learning = ~self.held_out
        self.groups = groups
        numbers = groups.of(self.steps)
        self.of_group = [(numbers == group).nonzero()[0] for group in range(len(groups.names))]

    def evidence(self, beliefs: Beliefs, steps: Ints) -> Floats:
        some = self.steps.only(steps)
        return log_evidence(some.pages, some.targets, Beliefs(beliefs.table, beliefs.rows[steps]))

    def gains(self, chances: Floats, steps: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """Fit the best mixture of these columns and a random choice. Return each step's log gain, and the weights."""
        columns = np.column_stack([chances, np.ones(len(chances))])[steps]
        shares = _mixture_weights(columns[self.learning[steps]])
        return np.log(columns @ shares), shares

    def mix(self, chances: list[Floats]) -> tuple[list[int], Floats]:
        """Choose a hypothesis for each group on the training steps. Return the choices and each step's log gain."""
        parts, gains = [], np.zeros(len(self.learning))
        for steps in self.of_group:
            options = [self.gains(each[:, None], steps)[0] for each in chances]
            totals = [option[self.learning[steps]].sum() for option in options]
            parts.append(int(np.argmax(totals)) if max(totals) > 0 else len(chances) - 1)
            gains[steps] = options[parts[-1]]
        return parts, gains

    def is_clear(self, gains: Floats) -> bool:
        gains = gains[self.held_out]
        return bool(gains.mean() > _LEAST_GAIN) and is_clearly_positive(gains, self.steps.trails[self.held_out])

    def example(self, gains: Floats, names: list[str]) -> tuple[str, str]:
        pairs, pair = np.unique_inverse(self.steps.pages.astype(np.int64) * len(names) + self.steps.targets)
        source, target = divmod(int(pairs[np.bincount(pair, gains).argmax()]), len(names))
        return names[source], names[target]

    def by_step(self, gains: Floats) -> list[float]:
        places = self.steps.lengths[self.held_out] - 1
        means: list[float] = (np.bincount(places, gains[self.held_out]) / np.bincount(places))[:MAX_STEPS].tolist()
        return means
