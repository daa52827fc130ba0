import subprocess
import sys
from typing import ClassVar

import numpy as np
import pytest

from recommender.learner.fitting import fit
from recommender.ranking import training as training_module
from recommender.ranking.network import Network
from recommender.ranking.signal import Signal
from recommender.ranking.signals import SIGNALS
from recommender.ranking.validation import choose_trust
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from tests.rigs.history import catalog_of, table, view
from tests.rigs.shop import KINDS, PAGES, shop_views

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
VIEWS = shop_views(500)
CATALOG = catalog_of(bare=" ".join([*PAGES[:-1], "/new/a", "/new/b", "/new/c"]))


def fitted(views, earlier=None, catalog=CATALOG):
    return fit(table(views), catalog, Settings(), earlier)


def suggester(snapshot):
    return Suggester(Snapshot.from_bytes(snapshot.to_bytes()), Settings())


def panel(source, *trail):
    return [item.url for item in source.sections(trail)[0].items]


@pytest.fixture(scope="module")
def trained():
    return fitted(VIEWS)


def test_the_blend_learns_what_markov_cannot(trained):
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
    later = fitted(VIEWS + walk, trained.blend.training)
    assert later.blend.training is trained.blend.training
    assert panel(suggester(later), "/new/a")[:2] == ["/new/c", "/new/b"]
    assert panel(suggester(later), "/new/a", "/new/b")[0] == "/new/c"


@pytest.mark.parametrize(
    ("views", "catalog"),
    [(VIEWS + shop_views(150, 501), CATALOG), (VIEWS[600:] + shop_views(150, 501), CATALOG), (VIEWS, {})],
    ids=["grown", "the newest views have moved on", "another catalog"],
)
def test_what_makes_it_train_again(trained, views, catalog, monkeypatch):
    monkeypatch.setattr(training_module, "train", lambda *_: training_module.Training(examples=7))
    assert fitted(views, trained.blend.training, catalog).blend.training.examples == 7


@pytest.mark.parametrize(
    "views",
    [shop_views(50), [view(entry.visitor, entry.url, 0) for entry in VIEWS], [view(1, f"/{n}", n) for n in range(900)]],
    ids=["few visits", "no clock", "one long visit"],
)
def test_with_too_little_to_learn_from_the_fallback_ranks(views):
    snapshot = fitted(views)
    assert (snapshot.blend.training.network, snapshot.blend.signals) == (None, [])
    assert len(suggester(snapshot).ranking(["/hub"], None, 20)) == 20


def test_a_network_that_misleads_is_not_trusted(monkeypatch):
    train = Network.train

    def backwards(examples, seed):
        layers = train(examples, seed).layers
        return Network(layers._replace(last=-layers.last, direct=-layers.direct))

    monkeypatch.setattr(Network, "train", backwards)
    training = fitted(VIEWS).blend.training
    assert (training.trust, training.network) == (0, None)
    assert training.examples > 0


@pytest.mark.parametrize(
    ("means", "trust"), [((5, 4, 3, 2, 1), 1), ((1, 2, 5, 4, 3), 0.5), ((1, 2, 3, 4, 5), 0), ((3, 3, 3, 3, 3), 1)]
)
def test_trust_follows_the_validation_set(means, trust):
    assert choose_trust(np.tile(np.array(means) / 8, (50, 1))) == trust


def test_serving_a_blend_needs_only_numpy(trained):
    code = (
        "import sys; from recommender.suggester import Settings, Snapshot, Suggester;"
        "Suggester(Snapshot.from_bytes(sys.stdin.buffer.read()), Settings()).ranking(['/hub'], 1, 5);"
        "print({'polars', 'scipy.sparse', 'threadpoolctl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=trained.to_bytes()).strip() == b"set()"


class Length(Signal, frozen=True):
    MEASURES: ClassVar = ("length",)

    @classmethod
    def fit(cls, past):
        return cls()

    def measures(self, queries, pages):
        return [queries.length[:, None, None].astype(float)]


@pytest.mark.parametrize(
    "signals", [(*SIGNALS, Length), SIGNALS[:-1], SIGNALS[::-1]], ids=["added", "removed", "moved"]
)
def test_a_network_of_other_signals_is_dropped_at_once_and_trained_again(trained, signals, monkeypatch):
    monkeypatch.setattr(training_module, "SIGNALS", signals)
    hurried = fit(table(VIEWS), CATALOG, Settings(), trained.blend.training, hurry=True)
    assert hurried.blend.training.network is None
    retrained = fitted(VIEWS, hurried.blend.training)
    assert retrained.blend.training.network is not None
    assert panel(Suggester(retrained, Settings()), "/door/3", "/hub")[0] == "/goal/3"


def test_a_stored_network_is_refused_once_a_signal_has_other_features(trained, monkeypatch):
    monkeypatch.setattr(SIGNALS[0], "MEASURES", (*SIGNALS[0].MEASURES, "one more"))
    with pytest.raises(ValueError, match="other signals"):
        suggester(trained)
