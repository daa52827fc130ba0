"""Koopmann et al.'s experiments in small, and the honesty of the verdict."""

import tracemalloc

import numpy as np
import pytest

from benchmarks.walkers import Walkers
from recommender.analysis.hypotheses import Function, analyze_hypotheses, report
from recommender.analysis.sequence import model as sequence_model
from recommender.analysis.source import TrailSet
from recommender.errors import FootpathError


def compare(behaviours, names, per_node=40):
    walkers = Walkers(nodes=20, links=7, length=10)
    own = [walkers.hypotheses[name] for name in names]
    found = analyze_hypotheses(walkers.trails(behaviours, per_node), own, ready=False, groups=walkers.halves)
    return found, {each.name: each for each in found.hypotheses}


def test_the_true_hypothesis_wins_and_a_change_shows_at_its_step():
    found, by_name = compare(["even"], ["odd", "even", "random", "first even"])
    assert (found.best, found.close, found.mix_is_better) == ("even", [], False)
    assert min(by_name, key=lambda name: by_name[name].walks.loss) == "even"
    assert max(by_name, key=lambda name: by_name[name].log_evidence[5]) == "even"
    assert np.diff(by_name["first even"].walks.rank_by_step).argmax() + 2 == 5


@pytest.mark.slow
def test_mixed_behaviours_all_score_well():
    _, by_name = compare(["even", "odd", "first even"], ["even", "odd", "first even", "random"], 25)
    true = [by_name[name] for name in ("even", "odd", "first even")]
    assert max(each.walks.loss for each in true) < by_name["random"].walks.loss - 0.5
    assert min(each.share for each in true) > 0.15


def test_each_group_of_steps_gets_its_own_hypothesis():
    found, by_name = compare(["first even"], ["even", "odd", "random"])
    assert [group.hypothesis for group in found.groups] == ["even", "odd"]
    assert found.mix_is_better
    assert found.mix.log_evidence[5] > max(each.log_evidence[5] for each in by_name.values())
    assert found.mix.walks.loss == pytest.approx(found.real.loss, abs=0.15)


def test_only_the_deep_form_sees_a_higher_order():
    found, by_name = compare(["two odd, two even"], ["two odd, two even", "twin"])
    true, twin = by_name["two odd, two even"], by_name["twin"]
    assert abs(true.log_evidence[5] - twin.log_evidence[5]) < 0.01 * found.steps
    assert true.walks.loss < twin.walks.loss - 1


def test_a_tame_hypothesis_has_the_lowest_loss_and_does_not_win():
    trails = TrailSet.of(np.random.default_rng(0).geometric(0.25, (400, 5)).tolist())
    found = analyze_hypotheses(trails, [Function("always 1", lambda history: "1", trails.names)])
    assert min(found.hypotheses, key=lambda each: each.walks.loss).name == "always 1"
    assert found.best == "popular pages"
    assert [row[-1][-1] for row in report(found).statistics.tables[0].text_rows() if row[0] == "always 1"] == ["*"]


@pytest.mark.slow
def test_random_trails_over_many_pages_have_no_explanation_and_stay_sparse(monkeypatch):
    monkeypatch.setattr(sequence_model, "MAX_STATES", 20)
    pages = np.random.default_rng(0).integers(40_000, size=(5000, 4)).tolist()
    trails = TrailSet.of([[f"/{page % 2}/{page}" for page in trail] for trail in pages])
    tracemalloc.start()
    found = analyze_hypotheses(trails)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(trails.names) ** 2 / 5
    assert report(found).finding.startswith("No hypothesis")
    assert list(found.left_out) == ["any link", "links near the top", "similar titles"]


def test_the_seed_decides_and_a_sample_is_declared():
    trails = TrailSet.of(np.random.default_rng(0).integers(4, size=(300, 3)).tolist())
    first, second = (analyze_hypotheses(trails, max_steps=200) for _ in range(2))
    assert first == second
    assert "100 trails, picked at random from 300" in report(first).notes[0]


@pytest.mark.parametrize("trails", [[], [["a"]] * 99, [["a", "b"]] * 49, [["a", "a"]] * 99])
def test_too_little_data_is_refused(trails):
    with pytest.raises(FootpathError, match="Too little data"):
        analyze_hypotheses(TrailSet.of(trails))
