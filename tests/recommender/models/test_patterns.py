import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.models.patterns import GROUPS, Patterns, groups, of_trail


@pytest.mark.parametrize(
    ("trail", "counts", "group"),
    [
        ("", Patterns(), "none"),
        ("A", Patterns(), "none"),
        ("AB", Patterns(), "none"),
        ("ABCD", Patterns(path=1), "path"),
        ("ABCBA", Patterns(spike=1), "spike"),
        ("ABCA", Patterns(ring=1), "ring"),
        ("ABCDB", Patterns(loop=1), "loop"),
        ("ABACADA", Patterns(spike=3), "spike"),
        ("ABCADE", Patterns(ring=1, path=1), "none"),
        ("ABCDBE", Patterns(loop=1), "loop"),
        ("ABABA", Patterns(spike=2, loop=1), "spike"),
    ],
)
def test_known_trails(trail, counts, group):
    assert of_trail(trail, 3) == counts
    assert GROUPS[groups(np.array([0]), np.array([counts]))[0]] == group


def test_the_shortest_path_is_a_setting():
    assert [of_trail("ABC", pages).path for pages in (2, 3, 4)] == [1, 1, 0]


def test_a_group_adds_up_all_visits():
    visits = np.array([Patterns(path=1), Patterns(path=1, ring=1), Patterns(loop=2)])
    assert [GROUPS[group] for group in groups(np.array([0, 0, 1]), visits)] == ["path", "loop"]


@given(st.lists(st.integers(), unique=True, min_size=3))
def test_there_and_back_is_one_spike(pages):
    assert of_trail(pages, 3) == Patterns(path=1)
    assert of_trail(pages + pages[-2::-1], 3) == Patterns(spike=1)
