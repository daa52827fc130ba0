"""A peer that is broken would flatter Footpath."""

import numpy as np
import pytest
from scipy import sparse

from benchmarks import peers

TRAILS = [[f"/{group}/{page}" for page in range(3)] for group in range(4) for _ in range(20 + group)]
DATA = peers.TrainingData(TRAILS, {url: ("Title", f"subject{url[1]}") for trail in TRAILS for url in trail})


def lists_of(name, trails, length):
    """Those of the peer's first settings, which look at the last page."""
    found = []
    peers.tuned(name, DATA, {"task": (trails, lambda lists: found.append(lists) or 0)}, length)
    return found[0]


@pytest.mark.parametrize("name", sorted(peers.PEERS.keys() - {"popularity"}))
def test_each_finds_the_page_that_belongs_and_falls_back_on_the_popular(name):
    [known], [unknown] = lists_of(name, [["/0/0", "/0/1"], ["/new"]], 1)
    assert (known, unknown[:3]) == ("/0/2", "/3/")


def test_no_list_names_a_page_of_its_trail():
    [urls] = lists_of("popularity", [TRAILS[-1]], 20)
    assert [url[1] for url in urls] == [*"222111000"]


def test_the_best_window_is_chosen():
    task = [["/0/0", "/0/1", "/new"]], lambda lists: lists == [["/0/2"]]
    assert peers.tuned("Markov", DATA, {"task": task}, 1) == {"task": (True, "first order, the last 3 pages")}


def test_als_solves_its_least_squares():
    others, confidence = np.random.default_rng(0).normal(size=(6, 3)), np.array([5.0, 0, 0, 2, 0, 0])
    weighted = others.T * (1 + confidence)
    exact = np.linalg.solve(weighted @ others + 2 * np.eye(3), weighted @ (confidence > 0))
    assert peers._factors(sparse.csr_array([confidence]), others, 2)[0] == pytest.approx(exact)
