"""What the network loses without each signal, on the newest fifth of a store's visits. Argument: a data folder.

The shortlists stay the same, so this leaves out what a signal adds by proposing pages.
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from footpath.config import load_settings
from footpath.storage import chosen_site, open_store
from recommender.arrays import Rows
from recommender.ranking import training
from recommender.ranking.network import Examples, Network
from recommender.ranking.past import Past
from recommender.ranking.signals import SIGNALS
from recommender.store.views.table import read_views
from recommender.trails import Trails

QUERIES = 8000


def examples(past):
    """From the newest fifth of the visits, with the number of queries and the signals."""
    random, start = np.random.default_rng(0), past.time_at(0.8)
    earlier, targets = past.until(start), random.permutation(past.targets_between(start))[:QUERIES]
    signals = training.fit_signals(earlier)
    parts = training._examples(past, earlier, signals, targets, random)
    return Examples(*map(np.concatenate, zip(*parts, strict=True))), len(targets), signals


def owners(signals, past):
    """The name of the signal behind each feature of a page, and of a query."""
    of_pages = [type(signal).__name__ for signal in signals for _ in signal.VOTES] * 2
    of_queries = of_pages.copy()
    query = past.queries(past.targets[:1], past.known, np.ones(1, bool))
    for signal in signals:
        for measure in signal.measures(query, np.zeros((1, 2), int)):
            (of_pages if measure.shape[1] > 1 else of_queries).extend([type(signal).__name__] * measure.shape[2])
    return np.array(of_pages), np.array(of_queries)


def main():
    with open_store(load_settings(data=sys.argv[1])) as store:
        trails = Trails.of(read_views(chosen_site(store, None)), {})
    none = np.empty(0, int)
    past = Past(trails.steps(), trails.pages, Rows.of(len(trails.pages.urls), none, none, none))
    training_parts, _, _ = examples(past.until(past.time_at(0.8)))
    test, count, signals = examples(past)
    of_pages, of_queries = owners(signals, past)
    features = training_parts.features.astype(np.float32)
    for name in ("nothing", *(kind.__name__ for kind in SIGNALS)):
        # The network ignores a column that never varies.
        kept = training_parts._replace(
            features=features * (of_pages != name), query_features=training_parts.query_features * (of_queries != name)
        )
        with threadpool_limits(1):
            chances = Network.train(kept, 0).chances(*test[:3])
        right = chances[np.arange(len(chances)), test.target]
        ranks = (chances >= right[:, None]).sum(axis=1)
        print(
            f"without {name:12}MRR@20 {((ranks <= 20) / ranks).sum() / count:.4f}  loss {-np.log(right).mean():.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
