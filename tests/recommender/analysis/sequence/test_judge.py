import sys

import numpy as np
import pytest

from recommender.analysis.sequence import judge
from recommender.errors import FootpathError


def test_pooled_pages_still_have_true_chances_and_ranks(monkeypatch):
    monkeypatch.setattr(judge, "MAX_STATES", 6)
    walks = np.random.default_rng(0).geometric(0.15, (300, 4)).clip(max=29)
    fitted = judge.Judge("forest", walks, 30)
    loss, rank = (each[:, 0] for each in fitted.score(np.column_stack([np.ones(30, int), np.arange(30)])))
    assert fitted.pooled == 25
    assert np.exp(-loss).sum() == pytest.approx(1)
    assert rank.tolist() == [((loss < own).sum() + 1 + (loss <= own).sum()) / 2 for own in loss]


def test_without_jax_the_transformer_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(FootpathError, match=r'python.* -m pip install -e "\.\[transformer\]"'):
        judge.model_named("transformer")


def test_an_unknown_model_is_refused():
    with pytest.raises(FootpathError, match="forest or transformer"):
        judge.model_named("judge")
