"""Where no subgroup moves in its own way, the search must find none."""

import numpy as np
import pytest

from recommender.analysis.hypotheses.hypothesis import Histories
from recommender.analysis.subgroups.features import Feature
from recommender.analysis.subgroups.search import search


def repetitive(rng):
    """Each trail bounces between two pages of its own, so its steps are far from independent."""
    return np.tile(rng.integers(6, size=(200, 2)), 5), rng.integers(3, size=(200, 4))


def entering_elsewhere(rng):
    """One chain for all, but the first feature says whether a trail begins on a page of one exit or of many."""
    codes = rng.integers(2, size=(200, 2))
    sources = codes[:, 0] * rng.integers(1, 6, size=200)
    return np.column_stack([sources, (sources > 0) * rng.integers(6, size=200)]), codes


@pytest.mark.slow
@pytest.mark.parametrize("world", [repetitive, entering_elsewhere])
def test_chance_findings_are_rare(world):
    alarms = 0
    for seed in range(10):
        walks, codes = world(rng := np.random.default_rng(seed))
        starts = np.arange(len(walks) + 1) * walks.shape[1]
        steps = Histories.before_steps(walks.ravel(), starts, np.arange(len(walks)))
        features = [Feature(str(at), list("abc"), column) for at, column in enumerate(codes.T)]
        found = search(steps, list(map(str, range(walks.max() + 1))), features, 2, rng, lambda _: None)
        alarms += min(candidate.p for candidate in found.values()) <= 0.05
    assert alarms <= 2
