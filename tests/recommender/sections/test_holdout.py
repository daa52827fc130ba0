import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.sections.holdout import is_held_out, share_for
from recommender.settings import Settings
from recommender.store.views.reported import merge
from recommender.view import View
from tests.rigs.history import table


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_the_share_is_kept_even_among_pseudonyms_in_a_row(share):
    assert sum(is_held_out(visitor, share) for visitor in range(20_000)) / 20_000 == pytest.approx(share, rel=0.1)


@given(st.integers(0, 2**64 - 1), st.floats(0, 0.99), st.floats(0, 0.99))
def test_a_larger_share_frees_nobody(visitor, one, other):
    assert is_held_out(visitor, min(one, other)) <= is_held_out(visitor, max(one, other))


@pytest.mark.parametrize(
    ("settings", "remembered", "share"),
    [
        (Settings(), False, None),
        (Settings(holdout=0.1), False, 0.1),
        (Settings(holdout=0.1), True, None),
        (Settings(holdout=0.1, identify="always"), True, 0.1),
        (Settings(holdout=0.1, panel="off"), False, None),
    ],
)
def test_who_takes_part(settings, remembered, share):
    assert share_for(settings, remembered) == share


def test_a_view_that_changes_its_visitor_changes_its_group_too():
    reports = [
        View(bytes(16), 1, 0, 0, "/", holdout=0.5, held_out=True),
        View(bytes(16), 2, 0, 1, "/", remembered=True),
    ]
    assert merge(table(reports)).select("visitor", "holdout", "held_out").rows() == [(2, None, False)]
