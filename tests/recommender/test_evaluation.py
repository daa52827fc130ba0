import numpy as np
import pytest

from recommender import evaluation
from recommender.errors import FootpathError
from recommender.evaluation import evaluate
from recommender.settings import Settings
from tests.rigs.history import table, view
from tests.rigs.shop import shop_views


def test_the_blend_leads_where_history_matters():
    stages = []
    found = evaluate(table(shop_views(600)), {}, Settings(), stages.append)
    assert (found.training_views, found.questions, found.visitors, found.pages) == (1920, 360, 120, 25)
    mrr = {method.name: method.mrr_at_20.value for method in found.methods}
    assert mrr["blend"] > mrr["Markov"] > mrr["popularity"]
    assert found.lead.low > 0
    assert found.lead.value == pytest.approx(mrr["blend"] - mrr[found.rival])
    for method in found.methods:
        for figure in (method.hit_at_5, method.mrr_at_20, method.coverage):
            assert 0 <= figure.low <= figure.value <= figure.high <= 1
    assert any("Pearson" in stage for stage in stages)


def test_the_future_does_not_leak_and_unknown_answers_are_misses():
    views = [
        view(one, f"/{'old' if one < 400 else 'new'}/{step}", one * 10 + step) for one in range(500) for step in (0, 1)
    ]
    assert {method.mrr_at_20.high for method in evaluate(table(views), {}, Settings()).methods} == {0}


def test_repeating_a_visitors_questions_does_not_narrow_the_interval():
    marks = np.arange(40) % 2.0
    once, repeated = (
        evaluation._mean(marks.repeat(times), evaluation._resamples(np.arange(40).repeat(times))) for times in (1, 10)
    )
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert once.high - once.low == pytest.approx(2 * 1.96 * 0.5 / 40**0.5, abs=0.03)


@pytest.mark.parametrize("views", [[], shop_views(1), shop_views(100), [view(n, "/") for n in range(900)]])
def test_too_little_data_is_said(views):
    with pytest.raises(FootpathError, match="Too little data"):
        evaluate(table(views), {}, Settings())
