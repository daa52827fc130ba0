from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recommender import arrays


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-3, 3)), min_size=1), st.integers(1, 4), st.integers(1, 99))
def test_the_highest_of_each_group_are_the_same_however_many_are_sorted_at_once(entries, count, at_once):
    groups, priority = np.array(entries).T
    ranked = sorted(range(len(entries)), key=lambda at: -priority[at])
    expected = [at for group in range(6) for at in [at for at in ranked if groups[at] == group][:count]]
    with mock.patch.object(arrays, "_SORTED_AT_ONCE", at_once):
        assert arrays.highest(groups, priority.astype(float), count).tolist() == expected
