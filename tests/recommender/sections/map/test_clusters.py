import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from recommender.sections.map import clusters
from recommender.sections.map.outline import outline
from recommender.trails import Trails
from tests.rigs.history import table
from tests.rigs.planted import planted, wander


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_three_stages_recover_planted_groups_from_noisy_visits(seed):
    links, groups = planted(sections=4)
    home = outline(Trails.of(table(wander(links, 3000, seed)), {}), {})
    found = {(branch.kind, frozenset(child.url for child in branch.children)) for branch in home.walk()}
    assert {(kind, frozenset(pages)) for kind, pages in groups} <= found


def test_similarity_is_one_less_the_distance_over_root_two():
    one, other = np.array([1.0, 0]), np.array([0.6, 0.8])
    assert clusters.similarity(one @ other) == pytest.approx(1 - np.linalg.norm(one - other) / np.sqrt(2))


def fan(angles):
    """Pages 3 and up, which pages 1 and 2 lead to in proportions set by an angle in degrees."""
    weights = np.zeros((3 + len(angles),) * 2)
    weights[1, 3:], weights[2, 3:] = np.cos(np.radians(angles)), np.sin(np.radians(angles))
    weights[1:3, 0] = 10 - weights[1:3].sum(axis=1)
    return sparse.csr_array(weights)


def test_linkage_is_complete_so_a_chain_of_neighbours_is_not_one_cluster():
    assert clusters.find(fan([15, 40, 70]), [0])[0] == ("category", [3, 4])


def test_a_cluster_of_the_last_map_survives_a_small_drift():
    before = [clusters.PageCluster("category", [3, 4])]
    assert before[0] not in clusters.find(fan([20, 65]), [0])
    assert before[0] in clusters.find(fan([20, 65]), [0], before)
    assert before[0] not in clusters.find(fan([10, 80]), [0], before)


def test_thousands_of_pages_of_one_list_are_one_cluster():
    size = 3 * clusters.MAX_LINKAGE
    weights = sparse.csr_array((np.arange(1.0, size), (np.zeros(size - 1, int), np.arange(1, size))), (size, size))
    assert clusters.find(weights, [0]) == [("category", list(range(1, size)))]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11), st.integers(1, 50)), max_size=50))
def test_no_page_is_in_two_clusters_and_home_is_in_none(ways):
    weights = np.zeros((12, 12))
    for source, target, weight in ways:
        weights[source, target] = weight * (source != target)
    pages = [page for cluster in clusters.find(sparse.csr_array(weights), [0]) for page in cluster.pages]
    assert len(pages) == len(set(pages))
    assert 0 not in pages
