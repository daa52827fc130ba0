from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from recommender.analysis import chances
from recommender.analysis.chances import GOAL, LEFT, AbsorbingChain


def moves(counts):
    return pl.DataFrame([(*pair, n) for pair, n in counts.items() if n], ["page", "next", "steps"], orient="row")


def test_a_gamblers_ruin():
    steps = {
        pair: 50 for a, b, c in zip([LEFT, 0, 1], range(3), [1, 2, GOAL], strict=True) for pair in [(b, a), (b, c)]
    }
    found = AbsorbingChain(moves(steps)).of_pages()
    assert found["chance"].to_list() == pytest.approx([0.25, 0.5, 0.75])
    assert (found["low"] < found["chance"]).all()
    assert (found["chance"] < found["high"]).all()


def test_two_links_to_one_page_differ_by_what_their_takers_did_next():
    chain = AbsorbingChain(moves({(0, 1): 60, (0, LEFT): 140, (1, GOAL): 30, (1, LEFT): 30}))
    by_link = pl.DataFrame({"link": ["a", "a", "b", "b"], "page": 0, "next": [1, LEFT] * 2, "steps": [50, 50, 10, 90]})
    assert chain.of_arrivals(by_link, "link")["link", "chance"].rows() == [("a", 0.25), ("b", 0.05)]


def test_a_few_steps_prove_little():
    found = AbsorbingChain(moves({(0, LEFT): 3, (1, GOAL): 3, (2, 1): 2})).of_pages()
    assert found["chance"].to_list() == [0, 1, 1]
    assert found["high"][0] > 0.5 > found["low"][1] > found["low"][2]


@pytest.mark.slow
@pytest.mark.parametrize("states", [600, 9])
def test_intervals_hold_the_true_chance(monkeypatch, states):
    monkeypatch.setattr(chances, "MOST_STATES", states)
    random, size = np.random.default_rng(0), 12
    onward = random.dirichlet(np.full(size, 0.5), size) * 0.7
    goal = random.uniform(0, 0.12, size)
    truth = np.linalg.solve(np.eye(size) - onward, goal)
    edges, held = np.column_stack([onward, 0.3 - goal, goal]).cumsum(axis=1), []
    for _ in range(80):
        counts = Counter()
        for _ in range(200):
            trail = [int(random.integers(size))]
            while trail[-1] >= 0:
                following = int(edges[trail[-1]].searchsorted(random.random()))
                trail.append(following if following < size else (LEFT, GOAL)[following > size])
            counts.update(pairwise(trail))
        found = AbsorbingChain(moves(counts)).of_pages()
        held += [low <= truth[page] <= high for page, low, high in found["page", "low", "high"].rows()]
    assert 0.9 < np.mean(held) < 0.99
