from fractions import Fraction
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.models import interest


def of_views(views):
    """A view is (visitor, page, active_ms, scrolls, copies), and None is unmeasured or unknown."""
    visitor, page, *signals = np.array(views, float).reshape(-1, 5).T
    found = interest.of_views(visitor.astype(int), page.astype(int), *signals, 0.2, np.ones(len(page)))
    return [None if np.isnan(value) else value for value in found]


@pytest.mark.parametrize(
    ("signals", "expected"),
    [
        ((1201, 13, 1), 1.0),
        ((799, 7, 0), 0.0),
        ((1200, 12, 0), 0.4),
        ((800, 8, 5), 0.6),
        ((2000, None, None), 0.8),
        ((None, 20, None), 0.6),
        ((None, None, None), None),
    ],
)
def test_against_one_other_visitor(signals, expected):
    assert of_views([(0, 0, *signals), (1, 0, 1000, 10, 0)])[0] == expected


def test_a_lone_visitor_is_compared_with_their_other_pages():
    assert of_views([(0, 0, 9000, None, None), (0, 1, 1000, None, None)]) == [0.8, 0.2]
    assert of_views([(0, 0, 9000, 3, 1)]) == [None]


def test_an_absurd_time_does_not_spoil_the_mean():
    others = [(visitor, 0, 1000, None, None) for visitor in range(2, 30)]
    assert of_views([(0, 0, 60_000, None, None), (1, 0, 2**32 - 1, None, None), *others])[0] == 0.8


def test_a_rating_is_the_highest_known_interest():
    found = interest.ratings(
        np.zeros(4, int), np.array([0, 0, 0, 1]), np.array([0.8, np.nan, 0.2, np.nan]), np.arange(4), np.ones(4)
    )
    np.testing.assert_array_equal(found.value, [0.8, np.nan])
    assert found.time.tolist() == [2, 3]


def naive_sign(views, view, column):
    if view[column] is None:
        return None
    readings = {}
    for other in views:
        if other[column] is not None:
            readings.setdefault(other[:2], []).append(Fraction(other[column]))
    others = {key: mean(values) for key, values in readings.items() if key != view[:2]}
    usual = [value for key, value in others.items() if key[1] == view[1]]
    usual = usual or [value for key, value in others.items() if key[0] == view[0]]
    if not usual:
        return None
    return (view[column] > mean(usual) * 6 / 5) - (view[column] < mean(usual) * 4 / 5)


small = st.integers(0, 3)
reading = st.none() | st.integers(0, 12)


@given(st.lists(st.tuples(small, small, reading, reading, st.none() | small), max_size=15))
def test_agrees_with_a_naive_computation(views):
    for view, found in zip(views, of_views(views), strict=True):
        time, scroll = naive_sign(views, view, 2), naive_sign(views, view, 3)
        if time is None and scroll is None:
            assert found is None
        else:
            copied = 0 if view[4] is None else 0.1 if view[4] else -0.1
            assert found == pytest.approx(0.5 + 0.3 * (time or 0) + 0.1 * (scroll or 0) + copied)
