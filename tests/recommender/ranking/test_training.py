import random
import subprocess
import sys
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.learner.fitting import fit
from recommender.ranking import ranker as ranker_module
from recommender.ranking import training as training_module
from recommender.ranking.features import layout
from recommender.ranking.network import Network
from recommender.ranking.objectives import CLICKS, LISTS, OBJECTIVES
from recommender.ranking.queries import Query
from recommender.ranking.signal import Signal
from recommender.ranking.signals import SIGNALS
from recommender.ranking.training import as_plain_data, choose_mixing_weight, default_network
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from recommender.weights import shipped
from tests.rigs.blog import SUBJECTS, blog, subject_of
from tests.rigs.history import catalog_of, table, view
from tests.rigs.shop import KINDS, PAGES, shop_views

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
VIEWS = shop_views(500)
CATALOG = catalog_of(bare=" ".join([*PAGES[:-1], "/new/a", "/new/b", "/new/c"]))
each_objective = pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.name)


def fitted(views, earlier=None, catalog=CATALOG):
    return fit(table(views), catalog, Settings(), earlier)


def suggester(snapshot):
    return Suggester(Snapshot.from_bytes(snapshot.to_bytes()), Settings())


def panel(source, *trail):
    return [item.url for item in source.sections(trail)[0].items]


def weights(snapshot):
    return [scorer.mixing_weight for scorer in snapshot.ranker.training.scorers.values()]


@pytest.fixture(scope="module")
def trained():
    return fitted(VIEWS)


def test_the_ranker_learns_what_markov_cannot(trained):
    source = suggester(trained)
    for kind in range(KINDS):
        assert panel(source, f"/door/{kind}", "/hub")[0] == f"/goal/{kind}"


def test_the_ranking_has_private_pages_too_and_none_of_the_trail(trained):
    source = suggester(trained)
    for trail in (["/unknown"], ["/hub", "/goal/1"], ["/door/2", "/unknown", "/hub", "/hub"]):
        ranking = source.ranking(trail, None, 100)
        assert set(panel(source, *trail)) <= {item.url for item in ranking if item.public}
        assert [item.url for item in ranking if not item.public] == [PAGES[-1]]
        assert {item.url for item in ranking}.isdisjoint(trail)
        assert [item.score for item in ranking] == sorted((item.score for item in ranking), reverse=True)


def test_training_is_deterministic(trained):
    assert fitted(VIEWS).to_bytes() == trained.to_bytes()


def test_four_visitors_show_a_new_way_without_a_new_training(trained):
    walk = [view(one, f"/new/{name}", 10**5 + step) for one in range(901, 905) for step, name in enumerate("abc")]
    later = fitted(VIEWS + walk, trained.ranker.training)
    assert later.ranker.training is trained.ranker.training
    assert panel(suggester(later), "/new/a")[:2] in (["/new/c", "/new/b"], ["/new/b", "/new/c"])
    assert panel(suggester(later), "/new/a", "/new/b")[0] == "/new/c"


@pytest.mark.parametrize(
    ("views", "catalog"),
    [(VIEWS + shop_views(150, 501), CATALOG), (VIEWS[600:] + shop_views(150, 501), CATALOG), (VIEWS, {})],
    ids=["grown", "the newest views have moved on", "another catalog"],
)
def test_what_makes_it_train_again(trained, views, catalog, monkeypatch):
    monkeypatch.setattr(training_module, "train", lambda *_: dict(trained.ranker.training.scorers))
    assert fitted(views, trained.ranker.training, catalog).ranker.training is not trained.ranker.training


@pytest.mark.parametrize(
    "views",
    [shop_views(50), [view(entry.visitor, entry.url, 0) for entry in VIEWS], [view(1, f"/{n}", n) for n in range(900)]],
    ids=["few visits", "no clock", "one long visit"],
)
def test_with_too_little_to_learn_from_the_shipped_weights_rank(views):
    snapshot = fitted(views)
    assert weights(snapshot) == [0, 0]
    assert len(suggester(snapshot).ranking(["/hub"], None, 20)) == 20


@pytest.mark.slow
def test_a_correction_that_misleads_gets_no_weight(monkeypatch):
    train = Network.train
    monkeypatch.setattr(Network, "train", lambda examples, seed: Network.weighted_sum([train(examples, seed)], [-5]))
    snapshot = fitted(VIEWS)
    assert weights(snapshot) == [0, 0]
    assert snapshot.ranker.training.scorers["clicks"].examples > 0


@pytest.mark.slow
def test_a_site_moves_from_the_shipped_weights_where_its_visitors_differ():
    """Here nobody stays with a subject, and what suits a page is that of the next subject, in any month."""
    chance, views = random.Random(0), []
    for visitor in range(1, 1500):
        subject = chance.randrange(len(SUBJECTS))
        views += [
            view(visitor, f"/{SUBJECTS[(subject + step) % 4]}-{chance.randrange(7)}/", visitor * 100 + step)
            for step in (0, 1)
        ]
    snapshot = fitted(views, catalog=blog())
    assert snapshot.ranker.training.scorers["lists"].mixing_weight > 0
    assert [subject_of(url) for url in panel(suggester(snapshot), "/bread-1/")] == ["bikes"] * 4


@pytest.mark.parametrize(
    ("means", "noise", "weight"),
    [
        ((1, 2, 3, 4, 5), 0, 1),
        ((1, 2, 5, 4, 3), 0, 0.5),
        ((5, 4, 3, 2, 1), 0, 0),
        ((3,) * 5, 0, 0),
        ((1, 2, 3, 4, 5), 10, 0),
    ],
)
def test_the_mixing_weight_goes_as_far_as_the_validation_set_justifies(means, noise, weight):
    assert choose_mixing_weight(means + noise * np.outer([1, -1] * 25, range(5))) == weight


def test_serving_needs_only_numpy(trained):
    code = (
        "import sys; from recommender.suggester import Settings, Snapshot, Suggester;"
        "Suggester(Snapshot.from_bytes(sys.stdin.buffer.read()), Settings()).ranking(['/hub'], 1, 5);"
        "print({'polars', 'scipy.sparse', 'threadpoolctl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=trained.to_bytes()).strip() == b"set()"


class Length(Signal, frozen=True):
    QUERY_FEATURES: ClassVar = ("length",)

    @classmethod
    def fit(cls, past):
        return cls()

    def query_features(self, queries):
        return [queries.length[:, None].astype(float)]


@pytest.mark.parametrize(
    "signals", [(*CLICKS.signals, Length), CLICKS.signals[:-1], CLICKS.signals[::-1]], ids=["added", "removed", "moved"]
)
def test_a_network_of_other_signals_gives_way_to_the_shipped_one_and_is_trained_again(trained, signals, monkeypatch):
    monkeypatch.setattr(training_module, "SIGNALS", (*SIGNALS, Length))
    for module in training_module, ranker_module:
        monkeypatch.setattr(module, "OBJECTIVES", (LISTS, changed := CLICKS._replace(signals=signals)))
    hurried = fit(table(VIEWS), CATALOG, Settings(), trained.ranker.training, hurry=True)
    assert hurried.ranker.training.scorers["clicks"].examples == 0
    retrained, numbers = fitted(VIEWS, hurried.ranker.training).ranker, hurried.pages.numbers()
    assert retrained.training.scorers["clicks"].examples > 0
    assert (
        retrained.rank(changed, Query.of_visit([numbers["/door/3"], numbers["/hub"]])).best_first()[0]
        == numbers["/goal/3"]
    )


def test_a_stored_network_is_refused_once_a_signal_has_other_features(trained, monkeypatch):
    monkeypatch.setattr(ranker_module, "OBJECTIVES", (LISTS, CLICKS._replace(signals=CLICKS.signals[:-1])))
    with pytest.raises(ValueError, match="other signals"):
        suggester(trained)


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
