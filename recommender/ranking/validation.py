"""How far to trust a network, by how it does beside the fallback on visits that neither has seen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats, Ints, Vector, total
from recommender.models import markov, popularity
from recommender.ranking import fallback
from recommender.ranking.blend import chances, mixed
from recommender.ranking.features import Shortlists, shortlists
from recommender.ranking.network import Network
from recommender.ranking.past import Past
from recommender.ranking.signal import Signal

TRUSTS = (1.0, 0.75, 0.5, 0.25)
DEPTH = 20  # an answer further down counts as a miss


class Task(NamedTuple):
    shortlist: Shortlists
    fallback: Vector
    answer: int
    weight: float


def tasks(past: Past, earlier: Past, signals: Sequence[Signal], answers: Ints) -> Iterator[Task]:
    """No visitor is named, as that is the harder case and the usual one."""
    traversals = markov.count(earlier.traversals(), past.pages.public)
    busiest = popularity.busiest(np.bincount(earlier.steps.page, earlier.steps.weight).astype(float))
    filling = Vector(busiest, 1e-12 / np.arange(1, len(busiest) + 1))
    for step in answers:
        question = past.questions(np.array([step]), earlier.known, np.zeros(1, bool))
        recent = past.steps.page[max(past.first[step], step - markov.HISTORY) : step].tolist()
        plain = total(fallback.scores(traversals, recent, past.links.row(recent[-1])), filling).without(question.seen)
        yield Task(shortlists(signals, question), plain, int(past.steps.page[step]), float(past.steps.weight[step]))


def marks(network: Network, exam: Sequence[Task]) -> Floats:
    """Weighted reciprocal ranks: a row for each task, a column for each of TRUSTS, and a last for the fallback."""
    rows = []
    for task in exam:
        learned = chances(network, task.shortlist)
        scores = [*(mixed(learned, task.fallback, trust) for trust in TRUSTS), task.fallback]
        rows.append([task.weight * reciprocal_rank(one.best(DEPTH).pages.tolist(), task.answer) for one in scores])
    return np.array(rows)


def choose_trust(marks: Floats) -> float:
    """The highest trust that does no worse than the fallback, and is within a standard error of the best."""
    means = marks.mean(axis=0)
    behind = marks[:, [means.argmax()]] - marks
    good = (behind.mean(axis=0) <= behind.std(axis=0) / len(marks) ** 0.5) & (means >= means[-1])
    return next((trust for trust, chosen in zip(TRUSTS, good, strict=False) if chosen), 0.0)


def reciprocal_rank[T](ranking: Sequence[T], answer: T) -> float:
    return 1 / (ranking.index(answer) + 1) if answer in ranking else 0
