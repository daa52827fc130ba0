import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.ranking.defaults import as_plain_data, default_network
from recommender.ranking.features import layout
from recommender.ranking.objectives import OBJECTIVES
from recommender.weights import shipped

each_objective = pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.name)


@each_objective
def test_the_shipped_weights_were_fitted_to_the_features_of_today(objective):
    assert as_plain_data(default_network(objective), objective) == shipped(objective.name)


@each_objective
@given(seed=st.integers(0, 2**32))
def test_more_votes_raise_a_page_on_any_site(objective, seed):
    random, names = np.random.default_rng(seed), layout(objective.signals)
    page, query = random.normal(0, 2, len(names.page_features)), random.normal(0, 2, (1, len(names.query_features)))
    votes = 2 * len(names.vote_weights)
    before, *after = default_network(objective).scores(
        np.vstack((page, page + np.eye(len(page))[:votes]))[None], query
    )[0]
    assert [score < before for score in after] == ["dislikes" in name for name in names.page_features[:votes]]
