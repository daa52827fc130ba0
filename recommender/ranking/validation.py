"""Choosing the network's share of the score, by comparing it with the fallback on a validation set."""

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
DEPTH = 20  # a target further down counts as a miss


class ValidationCase(NamedTuple):
    shortlist: Shortlists
    fallback: Vector
    target: int
    weight: float


def validation_cases(past: Past, earlier: Past, signals: Sequence[Signal], targets: Ints) -> Iterator[ValidationCase]:
    """Rank for each target with models of `earlier`. Visitors are anonymous, the harder case and the usual one."""
    traversals = markov.count(earlier.traversals(), past.pages.public)
    busiest = popularity.busiest(np.bincount(earlier.steps.page, earlier.steps.weight).astype(float))
    filling = Vector(busiest, 1e-12 / np.arange(1, len(busiest) + 1))
    for step in targets:
        query = past.queries(np.array([step]), earlier.known, np.zeros(1, bool))
        recent = past.steps.page[max(past.first[step], step - markov.HISTORY) : step].tolist()
        plain = total(fallback.scores(traversals, recent, past.links.row(recent[-1])), filling).without(query.seen)
        yield ValidationCase(
            shortlists(signals, query), plain, int(past.steps.page[step]), float(past.steps.weight[step])
        )


def reciprocal_ranks(network: Network, validation: Sequence[ValidationCase]) -> Floats:
    """Weighted reciprocal ranks: a row for each case, a column for each of TRUSTS, and a last for the fallback."""
    rows = []
    for case in validation:
        learned = chances(network, case.shortlist)
        scores = [*(mixed(learned, case.fallback, trust) for trust in TRUSTS), case.fallback]
        rows.append([case.weight * reciprocal_rank(one.best(DEPTH).pages.tolist(), case.target) for one in scores])
    return np.array(rows)


def choose_trust(ranks: Floats) -> float:
    """The highest trust that does no worse than the fallback, and is within a standard error of the best."""
    means = ranks.mean(axis=0)
    behind = ranks[:, [means.argmax()]] - ranks
    good = (behind.mean(axis=0) <= behind.std(axis=0) / len(ranks) ** 0.5) & (means >= means[-1])
    return next((trust for trust, chosen in zip(TRUSTS, good, strict=False) if chosen), 0.0)


def reciprocal_rank[T](ranking: Sequence[T], target: T) -> float:
    return 1 / (ranking.index(target) + 1) if target in ranking else 0
