"""What each objective loses without each of its signals, on the newest fifth of a store's visits.

Argument: a data folder. The networks are trained from nothing, on the visits before.
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

import footpath
from benchmarks.visitors import GAINS
from benchmarks.weights import joined, past
from recommender.ranking.examples import cases, examples, sample
from recommender.ranking.network import Network
from recommender.ranking.objectives import OBJECTIVES
from recommender.ranking.training import fit_signals

PERIODS = ((0.55, 0.8), (0.8, None))  # shares of the visits, to train on and to test on
CASES = 12_000


def period(objective, whole, start, end):
    """The past before a period, the signals fitted to it, and the period's cases."""
    random, earlier = np.random.default_rng(0), whole.until(whole.time_at(start))
    targets = sample(whole, whole.time_at(start), end and whole.time_at(end), random)[:CASES]
    asked = list(cases(objective, whole, earlier.known, targets, random))
    return earlier, fit_signals(earlier, objective.signals), asked


def main():
    site = footpath.read_site(data=sys.argv[1])
    whole = past(site.views, site.catalog)
    for objective in (one for one in OBJECTIVES if one.candidates(whole).any()):
        periods = [period(objective, whole, *shares) for shares in PERIODS]
        for left_out in (None, *objective.signals):
            training, test = (
                joined(examples(objective, earlier, [signals[kind] for kind in signals if kind is not left_out], asked))
                for earlier, signals, asked in periods
            )
            scores = Network.train(training, 0).scores(test.features, test.query_features) + test.offset
            top = np.take_along_axis(test.gains, (-scores).argsort(axis=1)[:, : len(GAINS)], axis=1)
            gain = (top @ GAINS).sum() / len(periods[1][2])
            print(
                f"{objective.name:7}without {left_out.__name__ if left_out else 'nothing':12}DCG@4 {gain:.4f}",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
