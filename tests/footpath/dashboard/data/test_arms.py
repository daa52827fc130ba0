import numpy as np
import pytest

from footpath.dashboard.data.arms import arms
from recommender.analysis.lift import Arm, lift
from recommender.sections.holdout import is_held_out
from tests.rigs.dashboard import selection_of
from tests.rigs.history import view


def groups(views):
    return arms(selection_of(views), {})[0]


@pytest.mark.slow
@pytest.mark.parametrize("gain", [0, 0.15])
def test_a_change_of_share_in_a_keener_week_is_no_effect(gain):
    random, views = np.random.default_rng(0), []
    for visitor in range(12_000):
        share, rate = (0.5, 0.2) if visitor < 6000 else (0.1, 0.7)
        held_out = is_held_out(visitor, share)
        reads = random.random() < rate + gain * (not held_out)
        stays = {"/": 60_000, "/a": 30_000 if reads else 2000}
        views += [view(visitor, url, active_ms=ms, holdout=share, held_out=held_out) for url, ms in stays.items()]
    found = lift(groups(views))
    assert found.low < gain < found.high < gain + 0.08


def test_only_views_of_a_visitors_first_experiment_count():
    read = {"active_ms": 20_000}
    views = [
        view(1, "/before", **read),
        view(1, "/", holdout=0.1, **read),
        view(1, "/", holdout=0.1, **read),
        view(1, "/gone", holdout=0.1, status=404, **read),
        view(1, "/later", holdout=0.5, held_out=True, **read),
        view(2, "/", holdout=0.1, held_out=True),
        view(2, "/a", holdout=0.1, held_out=True, **read),
        view(3, "/"),
    ]
    assert groups(views) == [Arm(0.1, False, 1, 0, 1), Arm(0.1, True, 1, 1, 2)]
