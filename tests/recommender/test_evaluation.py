import numpy as np
import pytest

from recommender.errors import FootpathError
from recommender.evaluation import Bootstrap, evaluate
from recommender.settings import Settings
from tests.rigs.history import table, view
from tests.rigs.menu_blog import CATALOG, blog_views
from tests.rigs.shop import shop_views


@pytest.mark.slow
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
    assert not found.crawled
    assert [one.name for one in found.suggestions.lists] == ["as shown", "popularity", "Markov", "multi-step Markov"]
    assert [one.name for one in found.lists] == ["as shown", "likeliest by the blend", "likeliest by counts"]


def test_the_future_does_not_leak_and_unknown_answers_are_misses():
    views = [
        view(one, f"/{'old' if one < 400 else 'new'}/{step}", one * 10 + step) for one in range(500) for step in (0, 1)
    ]
    found = evaluate(table(views), {}, Settings())
    assert {method.mrr_at_20.high for method in found.methods} == {0}
    assert (found.suggestions.questions, {one.read_page.high for one in found.suggestions.lists}) == (100, {0})


@pytest.mark.slow
def test_the_suggestions_are_judged_on_content_beside_simple_lists():
    found = evaluate(table(blog_views(180)), CATALOG, Settings())
    suggestions = found.suggestions
    rates = {one.name: one.read_page.value for one in suggestions.lists}
    assert list(rates) == ["as shown", "popularity", "TF-IDF", "Markov", "multi-step Markov"]
    assert (found.crawled, suggestions.questions, suggestions.visitors, suggestions.length) == (True, 180, 36, 4)
    assert (suggestions.rival, rates["TF-IDF"]) == ("TF-IDF", 1)
    assert rates["popularity"] == pytest.approx(4 / 35, abs=0.03)  # chance, though the menu has four clicks in five
    assert rates["as shown"] > rates["popularity"]
    assert suggestions.lead.value == pytest.approx(rates["as shown"] - 1)


def test_where_nobody_reads_on_only_clicks_are_judged():
    found = evaluate(table(blog_views(180, reads_on=False)), CATALOG, Settings())
    assert found.suggestions is None
    assert found.methods[0].hit_at_5.value == 1


@pytest.mark.slow
def test_pages_that_are_too_rare_for_the_models_do_no_harm(monkeypatch):
    monkeypatch.setattr("recommender.learner.fitting.MAX_RARE_PAGES", 5)
    orders = [view(1000 + one // 10, f"/order/{one}", one, active_ms=3000 * one, scrolls=one) for one in range(20)]
    found = evaluate(table(blog_views(180) + orders), CATALOG, Settings())
    assert found.pages == len(CATALOG) + 5


@pytest.mark.parametrize("views", [[], shop_views(1), shop_views(100), [view(n, "/") for n in range(900)]])
def test_too_little_data_is_said(views):
    with pytest.raises(FootpathError, match="Too little data"):
        evaluate(table(views), {}, Settings())


def test_repeating_a_visitors_questions_does_not_narrow_the_interval():
    marks = np.arange(40) % 2.0
    once, repeated = (Bootstrap(np.arange(40).repeat(times)).mean(marks.repeat(times)) for times in (1, 10))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert once.high - once.low == pytest.approx(2 * 1.96 * 0.5 / 40**0.5, abs=0.03)
