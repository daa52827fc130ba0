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
from recommender.ranking.network import Lessons, Network
from recommender.ranking.past import Past
from recommender.ranking.signals import SIGNALS
from recommender.store.views.table import read_views
from recommender.trails import Trails

QUESTIONS = 8000


def lessons(past):
    """From the newest fifth of the visits, with the number of questions and the signals."""
    random, start = np.random.default_rng(0), past.time_at(0.8)
    earlier, answers = past.until(start), random.permutation(past.asked(start))[:QUESTIONS]
    signals = training.fit_signals(earlier)
    parts = training._lessons(past, earlier, signals, answers, random)
    return Lessons(*map(np.concatenate, zip(*parts, strict=True))), len(answers), signals


def owners(signals, past):
    """The name of the signal behind each feature of a page, and of a question."""
    of_pages = [type(signal).__name__ for signal in signals for _ in signal.VOTES] * 2
    of_questions = of_pages.copy()
    question = past.questions(past.answers[:1], past.known, np.ones(1, bool))
    for signal in signals:
        for measure in signal.measures(question, np.zeros((1, 2), int)):
            (of_pages if measure.shape[1] > 1 else of_questions).extend([type(signal).__name__] * measure.shape[2])
    return np.array(of_pages), np.array(of_questions)


def main():
    with open_store(load_settings(data=sys.argv[1])) as store:
        trails = Trails.of(read_views(chosen_site(store, None)), {})
    none = np.empty(0, int)
    past = Past(trails.steps(), trails.pages, Rows.of(len(trails.pages.urls), none, none, none))
    taught, _, _ = lessons(past.until(past.time_at(0.8)))
    asked, count, signals = lessons(past)
    of_pages, of_questions = owners(signals, past)
    features = taught.features.astype(np.float32)
    for name in ("nothing", *(kind.__name__ for kind in SIGNALS)):
        # The network ignores a column that never varies.
        kept = taught._replace(features=features * (of_pages != name), setting=taught.setting * (of_questions != name))
        with threadpool_limits(1):
            chances = Network.train(kept, 0).chances(*asked[:3])
        right = chances[np.arange(len(chances)), asked.answer]
        ranks = (chances >= right[:, None]).sum(axis=1)
        print(
            f"without {name:12}MRR@20 {((ranks <= 20) / ranks).sum() / count:.4f}  loss {-np.log(right).mean():.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
