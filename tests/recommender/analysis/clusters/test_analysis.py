import math
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from benchmarks import shahabi
from recommender.analysis.clusters import analyze_clusters, report, threshold
from recommender.analysis.clusters.angles import Paths
from recommender.analysis.source import NO_LINK, TrailSet
from recommender.errors import FootpathError

STEPS = st.lists(st.tuples(st.integers(0, 3), st.integers(1, 99)), min_size=1, max_size=7)


def cosine(trails, hops=2):
    vectors = Paths.of(trails, hops).vectors
    return (vectors @ vectors.T).toarray()[0, 1]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(STEPS, STEPS, st.integers(0, 3))
def test_the_path_angle_follows_its_definition(one, other, hops):
    def vector(steps):
        pages, seconds = zip(*steps, strict=True)
        weights = Counter()
        for start in range(len(steps)):
            for end in range(start + 1, min(start + hops + 1, len(steps)) + 1):
                weights[pages[start:end]] += sum(seconds[start + 1 : end]) or seconds[start]
        return Counter({path: weight / math.hypot(*weights.values()) for path, weight in weights.items()})

    trails = TrailSet.of([[page for page, _ in steps] for steps in (one, other)])
    trails = replace(trails, seconds=np.array([seconds for _, seconds in one + other], float))
    assert cosine(trails, hops) == pytest.approx(sum(vector(other)[path] * x for path, x in vector(one).items()))


def test_two_links_to_one_page_differ_and_an_unknown_link_is_the_usual_one():
    def linked(*links):
        return replace(TrailSet.of(["ab"] * len(links)), links=np.array([[NO_LINK, link] for link in links]).ravel())

    assert cosine(linked(0, 1)) == pytest.approx(2 / 3)
    assert cosine(linked(NO_LINK, 1, 1, 0)) == pytest.approx(1)


@pytest.mark.parametrize(("noise", "paper"), shahabi.PAPER.items())
def test_the_papers_experiment(noise, paper):
    for seed in range(2):
        trails, truth = shahabi.experiment(noise, seed)
        labels = analyze_clusters(trails, 10, seed=seed).labels
        assert shahabi.size_error(truth, labels) < paper
        assert adjusted_rand_score(truth, labels) > 0.7


@pytest.mark.parametrize("degrees", [5, 30, 45, 70])
@pytest.mark.parametrize("untimed", [{}, {"seconds": None}])
def test_the_threshold_method_equals_comparing_all_pairs(degrees, untimed):
    vectors = Paths.of(replace(shahabi.experiment(0.25, 0)[0], **untimed), 2).vectors
    expected = connected_components((vectors @ vectors.T).toarray() >= math.cos(math.radians(degrees)))[1]
    assert adjusted_rand_score(expected, threshold.labels_of(vectors, degrees, lambda _: None)) == 1


@pytest.mark.parametrize("options", [{}, {"angle": 40}, {"angle": 0}, {"k": 8}])
def test_clusters_are_found_and_described(options):
    features = pl.DataFrame({"device": ["desktop"] * 30 + ["phone"] * 20 + ["desktop"] * 11})
    trails = TrailSet.of(["habc"] * 30 + ["hxyz"] * 20 + ["hpq"] * 10 + ["12"], features)
    found = analyze_clusters(trails, **options)
    described = [(cluster.size, "".join(cluster.typical.states)) for cluster in found.clusters]
    assert (described, found.alone) == ([(30, "habc"), (20, "hxyz"), (10, "hpq")], 1)
    told = report(found)
    assert told.finding.startswith("The trails fall into 3 distinct groups")
    assert "x: 100% against 0%" in told.tables[0].text_rows()[1][3]
    assert [2, "device", "phone", 1, 0] in told.statistics.tables[0].rows


def test_noise_and_few_trails_get_no_confident_answer():
    lists = np.random.default_rng(0).integers(30, size=(60, 6)).tolist()
    assert "no clear groups" in report(analyze_clusters(TrailSet.of(lists))).finding
    assert "too little data" in report(analyze_clusters(TrailSet.of(["ab", "cd"] * 4))).finding
    with pytest.raises(FootpathError, match="too little data"):
        analyze_clusters(TrailSet.of(["ab", "ab"]))
