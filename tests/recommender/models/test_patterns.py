import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.models.patterns import GROUPS, PatternCounts, groups, of_trail


@pytest.mark.parametrize(
    ("trail", "counts", "group"),
    [
        ("", PatternCounts(), "none"),
        ("A", PatternCounts(), "none"),
        ("AB", PatternCounts(), "none"),
        ("ABCD", PatternCounts(path=1), "path"),
        ("ABCBA", PatternCounts(spike=1), "spike"),
        ("ABCA", PatternCounts(ring=1), "ring"),
        ("ABCDB", PatternCounts(loop=1), "loop"),
        ("ABACADA", PatternCounts(spike=3), "spike"),
        ("ABCADE", PatternCounts(ring=1, path=1), "none"),
        ("ABCDBE", PatternCounts(loop=1), "loop"),
        ("ABABA", PatternCounts(spike=2, loop=1), "spike"),
    ],
)
def test_known_trails(trail, counts, group):
    assert of_trail(trail, 3) == counts
    assert GROUPS[groups(np.array([0]), np.array([counts]))[0]] == group


def test_the_shortest_path_is_a_setting():
    assert [of_trail("ABC", pages).path for pages in (2, 3, 4)] == [1, 1, 0]


def test_a_group_adds_up_all_visits():
    visits = np.array([PatternCounts(path=1), PatternCounts(path=1, ring=1), PatternCounts(loop=2)])
    assert [GROUPS[group] for group in groups(np.array([0, 0, 1]), visits)] == ["path", "loop"]


@given(st.lists(st.integers(), unique=True, min_size=3))
def test_there_and_back_is_one_spike(pages):
    assert of_trail(pages, 3) == PatternCounts(path=1)
    assert of_trail(pages + pages[-2::-1], 3) == PatternCounts(spike=1)
