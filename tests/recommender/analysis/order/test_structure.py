import random

import pytest

from recommender.analysis.order import analyze_order
from recommender.analysis.order.structure import CommonStep, Turn
from recommender.analysis.source import TrailSet


def test_a_turn_is_a_step_that_depends_on_the_one_before():
    trails = ["ahx"] * 70 + ["ahy"] * 10 + ["bhx"] * 10 + ["bhy"] * 15 + ["bh"] * 55 + ["aha"] * 20
    found = analyze_order(TrailSet.of(trails), 2)
    assert found.turns == [Turn("a", "h", "x", 70, 70 / 100, 10 / 80)]
    assert found.common_steps[0] == CommonStep("a", "h", 100, 100 / 120)


def test_that_some_go_back_more_than_others_is_no_turn():
    trails = ["ahx", "ahy"] * 100 + ["bhx", "bhy"] * 30 + ["bhb"] * 200
    assert analyze_order(TrailSet.of(trails), 2).turns == []


@pytest.mark.parametrize("seed", range(5))
def test_walks_without_memory_have_no_turns(seed):
    chance = random.Random(seed)
    weights = [[chance.random() ** 3 for _ in range(8)] for _ in range(8)]
    trails = [[chance.randrange(8)] for _ in range(2000)]
    for trail in trails:
        while chance.random() < 0.8:
            trail += chance.choices(range(8), weights[trail[-1]])
    assert analyze_order(TrailSet.of(trails), 2, folds=0).turns == []
