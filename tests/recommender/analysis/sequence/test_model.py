"""The contract that every sequence model keeps."""

import sys

import numpy as np
import pytest

from benchmarks.walkers import Walkers
from recommender.analysis.sequence import model as sequence_model
from recommender.analysis.sequence.model import END, MODELS, model_named
from recommender.errors import FootpathError

SIZE = 13  # the last state is in no walk
WALKERS = Walkers(nodes=12, links=5, length=7)
WALKS = WALKERS.walks(["even", "two odd, two even"], 16)
FEATURES = np.eye(2, dtype=np.float32).repeat(len(WALKS) // 2, axis=0)
EVEN = np.arange(SIZE) % 2 == 0


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return model_named(request.param)(WALKS, FEATURES, SIZE, seed=0)


@pytest.mark.slow
def test_each_step_has_a_chance_for_every_state(model):
    walks = WALKS[:3].copy()
    walks[1, 2:] = walks[2, 1:] = END
    chances = model.chances(walks, FEATURES[:3])
    assert chances.shape == (6 + 1, SIZE)
    assert chances.min() >= 0
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.slow
def test_a_step_depends_on_nothing_after_it_and_on_no_other_walk(model):
    changed = WALKS[:9].copy()
    changed[0, 3:] = (changed[0, 3:] + 1) % SIZE
    assert model.chances(changed, FEATURES[:9])[:3] == pytest.approx(model.chances(WALKS[:1], FEATURES[:1])[:3])


@pytest.mark.slow
def test_the_features_decide_the_first_step(model):
    told_even, told_odd = (model.chances(WALKS[:12], FEATURES[rows])[::6] for rows in (slice(12), slice(-12, None)))
    assert told_even[:, EVEN].sum(axis=1).mean() > 0.8
    assert told_odd[:, EVEN].sum(axis=1).mean() < 0.2


@pytest.mark.slow
def test_it_learns_what_the_last_state_alone_does_not_tell(model):
    fresh = WALKERS.walks(["two odd, two even"], 4)
    to_even = model.chances(fresh, FEATURES[-len(fresh) :])[:, EVEN].sum(axis=1).reshape(-1, 6).mean(axis=0)
    assert (to_even > 0.5).tolist() == [False, False, True, True, False, False]


def test_pooled_pages_still_have_true_chances_and_ranks(monkeypatch):
    monkeypatch.setattr(sequence_model, "MAX_STATES", 6)
    walks = np.random.default_rng(0).geometric(0.15, (300, 4)).clip(max=29)
    fitted = sequence_model.FittedModel("forest", walks, 30)
    loss, rank = (each[:, 0] for each in fitted.score(np.column_stack([np.ones(30, int), np.arange(30)])))
    assert fitted.pooled == 25
    assert np.exp(-loss).sum() == pytest.approx(1)
    assert rank.tolist() == [((loss < own).sum() + 1 + (loss <= own).sum()) / 2 for own in loss]


def test_without_jax_the_transformer_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(FootpathError, match=r'python.* -m pip install -e "\.\[transformer\]"'):
        model_named("transformer")


def test_an_unknown_model_is_refused():
    with pytest.raises(FootpathError, match="forest or transformer"):
        model_named("judge")
