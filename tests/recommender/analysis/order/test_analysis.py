import json
import math
from collections import Counter

import msgspec
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

from benchmarks.singer import random_trails
from recommender.analysis.order import analyze_order, criteria, report
from recommender.analysis.source import TrailSet
from recommender.errors import FootpathError

SMALL = TrailSet.of(["11213", "33112", "212311113"])


def transitions(trails, order):
    padded = ([None] * order + list(trail) + [None] for trail in trails)
    return Counter((tuple(trail[at - order : at]), trail[at]) for trail in padded for at in range(order, len(trail)))


def test_known_answers_of_pathtools():
    found = analyze_order(SMALL, 2)
    assert [fit.log_likelihood for fit in found.orders] == pytest.approx([-28.0889, -23.0259, -13.2526], abs=1e-4)
    assert [fit.log_evidence for fit in found.orders] == pytest.approx([-31.3501, -31.7423, -31.5339], abs=1e-4)
    ratio = 2 * (28.0889 - 13.2526)
    assert (found.orders[0].aic, found.orders[0].bic) == pytest.approx(
        (ratio - 90, ratio - 45 * math.log(22)), abs=1e-3
    )
    assert report(found).finding.startswith("There is too little data")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 8), min_size=1, max_size=8), min_size=4, max_size=12), st.sampled_from([3, 20]))
def test_likelihoods_and_ranks_follow_their_definitions(lists, max_order):
    trails = TrailSet.of(lists)
    assume(len(trails.states) >= max(10, len(lists) + 1) and len(trails.names) > 1)
    folds = criteria.folds_of(trails.lengths, 3, 0)
    for fit in analyze_order(trails, max_order, folds=3).orders[:4]:
        counts = transitions(lists, fit.order)
        leaving = Counter(context for context, _ in counts.elements())
        assert fit.log_likelihood == pytest.approx(sum(n * math.log(n / leaving[c]) for (c, _), n in counts.items()))
        ranks = []
        for fold in range(3):
            asked = transitions([trail for trail, own in zip(lists, folds, strict=True) if own == fold], fit.order)
            known = counts - asked
            ranks += [
                sum(known[context, other] >= known[context, target] for other in [None, *map(int, trails.names)])
                for context, target in asked.elements()
            ]
        assert (fit.mean_rank, fit.top_5) == pytest.approx((np.mean(ranks), np.mean(np.array(ranks) <= 5)))


def test_a_second_order_chain_is_found_and_random_trails_have_no_memory():
    random = np.random.default_rng(0)
    lists = random_trails(4, 2000, 8)
    assert analyze_order(TrailSet.of(lists), 4).best.votes() in ([0] * 4, [1, 1, 1, 0], [1] * 4)
    for trail in lists:
        for at in range(2, len(trail)):
            trail[at] = trail[at - 2] if random.random() < 0.6 else trail[at]
    found = analyze_order(TrailSet.of(lists), 4)
    assert (found.best.votes(), found.support) == ([2] * 4, "enough")
    assert report(found).finding.startswith("The next page depends on the last 2 pages, and")
    assert analyze_order(TrailSet.of(lists), 2).support == "at_least"


def test_many_pages_neither_overflow_nor_get_a_verdict():
    found = analyze_order(TrailSet.of(np.arange(100_000).reshape(-1, 5).tolist()), folds=0)
    assert found.orders[5].parameters == float(100_001**5 * 100_000)
    assert (found.best.aic, found.best.bic, found.support) == (0, 0, "too_little_data")
    orders = json.loads(msgspec.json.encode(found))["orders"]
    assert all(math.isfinite(fit[name]) for fit in orders for name in ("aic", "bic", "posterior_exponential"))


def test_the_choice_between_low_orders_survives_a_huge_highest_order():
    assert analyze_order(TrailSet.of(["abcdefghijklmnopqrstuvwxyz"] * 200), 20, folds=0).best.votes() == [1, 1, 1]


@pytest.mark.parametrize(("ratio", "freedom"), [(3, 2), (1e5, 300), (100, 1e6), (1e6 + 500, 1e6), (0, 4)])
def test_p_values_are_those_of_scipy(ratio, freedom):
    assert criteria.p_value(ratio, freedom) == pytest.approx(chi2.sf(ratio, freedom), rel=1e-9, abs=0)


def test_the_structure_of_the_chain():
    found = analyze_order(SMALL, 2, history=["2"])
    assert (found.heat_map.states, found.heat_map.shares[0][0]) == (["1", "3", "2", None], 5 / 22)
    first = found.graph.branches[0]
    assert (first.state, first.probability, {after.state for after in first.then}) == ("1", 0.5, {"2", "3"})
    assert (found.staying[1].state, found.staying[1].stay, found.staying[1].switch) == ("1", [5, 2], [5, 3])


@pytest.mark.parametrize(
    ("lists", "options", "message"),
    [
        ([], {}, "too little data"),
        (["aaaa"] * 99, {}, "too little data"),
        (["a", "b"] * 99, {}, "too little data"),
        (["abc"] * 9, {"folds": 1}, "--folds"),
        (["abc"] * 9, {"history": ["z"]}, "No trail holds 'z'"),
        (["abc"] * 9, {"history": ["c", "a"]}, "in that order"),
    ],
)
def test_refusals(lists, options, message):
    with pytest.raises(FootpathError, match=message):
        analyze_order(TrailSet.of(lists), **options)
