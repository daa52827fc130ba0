"""Cross-validation: how highly a chain fitted to the other folds ranks the true next state."""

import numpy as np

from recommender.analysis.order.grams import Chain, Grams, totals
from recommender.arrays import Ints

TOP = 5


def folds_of(lengths: Ints, folds: int, seed: int) -> Ints:
    """Assign each trail to a fold. Trails stay whole, and folds get nearly equal numbers of steps."""
    order = np.random.default_rng(seed).permutation(len(lengths))
    ends = lengths[order].cumsum()
    fold = np.empty(len(lengths), np.int16)
    fold[order] = (2 * ends - lengths[order]) * folds // (2 * ends[-1])
    return fold


def ranks(grams: Grams, chain: Chain) -> tuple[float, float]:
    """Return the true next state's mean rank and its share within TOP. Ties rank worst, and unseen steps last."""
    context_ends = np.bincount(chain.context).cumsum()
    lowest = chain.context * (chain.counts.max() + 1)
    summed = hits = 0
    for fold in np.flatnonzero(np.bincount(grams.fold)):
        held_out = grams.fold == fold
        asked = totals(chain.of_gram[held_out], grams.weight[held_out], len(chain.counts))
        known = chain.counts - asked
        keys = lowest + known
        pairs = np.flatnonzero(asked)
        rank = context_ends[chain.context[pairs]] - np.sort(keys).searchsorted(keys[pairs])
        rank[known[pairs] == 0] = grams.size
        summed += int(rank @ asked[pairs])
        hits += int(asked[pairs][rank <= TOP].sum())
    transitions = int(chain.counts.sum())
    return summed / transitions, hits / transitions
