from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest

from benchmarks.walkers import Walkers
from recommender.analysis.source import TrailSet
from recommender.analysis.subgroups import analyze_subgroups, report
from recommender.analysis.subgroups.features import features_of
from recommender.errors import FootpathError


@pytest.mark.slow
def test_matching_features_have_the_lowest_loss_and_noise_changes_nothing():
    behaviours = ["even", "odd", "first even", "first odd"]
    found = analyze_subgroups(Walkers(nodes=16, links=6, length=8).trails(behaviours, 20))
    rows = np.array([[each.values[name] for name in behaviours].index("1") for each in found.feature_sets])
    losses = np.array([each.losses for each in found.feature_sets])
    assert (rows[losses.argmin(axis=0)] == rows[found.owners]).mean() > 0.95
    assert {effect.feature for effect in found.effects if effect.matters} == set(behaviours)
    clusters = [each.cluster for each in found.feature_sets]
    assert len(set(clusters)) == len(set(zip(clusters, rows, strict=True))) == 4


def random_trails(rng):
    features = pl.DataFrame({name: rng.choice(list("xyz"), 900) for name in ("a", "b", "c")})
    return rng.integers(5, size=(900, 5)), features


def test_a_planted_conjunction_is_found_and_described():
    walks, features = random_trails(np.random.default_rng(0))
    planted = ((features["a"] == "x") & (features["c"] == "z")).to_numpy()
    for step in range(4):
        walks[planted & (walks[:, step] == 1), step + 1] = 3
    found = analyze_subgroups(TrailSet.of(walks.tolist(), features))
    assert report(found).finding.startswith("Trails whose a is x and whose c is z go from 1 to 3 far more often: 100%")


def test_noise_gives_no_subgroup_and_no_cluster():
    walks, features = random_trails(np.random.default_rng(1))
    found = analyze_subgroups(TrailSet.of(walks.tolist(), features))
    assert (found.tested, found.subgroups, {each.cluster for each in found.feature_sets}) == (36, [], {-1})
    assert report(found).finding.startswith("No kind of trail differs")


def test_one_busy_visitor_makes_no_subgroup():
    walks, features = random_trails(np.random.default_rng(1))
    busy = (features["a"] == "x").to_numpy() & (np.arange(900) < 500)
    walks[busy] = range(5)
    trails = replace(TrailSet.of(walks.tolist(), features), visitors=np.where(busy, -1, np.arange(900)))
    found = analyze_subgroups(trails)
    assert (found.trails, found.subgroups) == (901 - busy.sum(), [])


def test_pooled_rare_values_are_no_subgroup():
    walks, _ = random_trails(np.random.default_rng(1))
    walks[:300] = range(5)
    features = pl.DataFrame({"town": [f"rare {n}" for n in range(300)] + ["Oslo", "Rome"] * 300})
    found = analyze_subgroups(TrailSet.of(walks.tolist(), features))
    assert {subgroup.conditions["town"] for subgroup in found.subgroups} == {"Oslo", "Rome"}


def test_columns_of_any_kind_become_a_few_categories():
    table = {
        "hour": list(range(24)) * 5,
        "spent": [0.0] * 80 + [float("nan")] * 5 + [None] * 5 + [float(n) for n in range(1, 31)],
        "id": [f"v{n}" for n in range(120)],
        "day": [date(2024, 5, 1), None] * 60,
    }
    features = features_of(TrailSet.of([["a", "b"]] * 120, pl.DataFrame(table)))
    assert [feature.values for feature in features] == [
        ["00-06", "06-12", "12-18", "18-24"],
        ["(unknown)", "0.0", "3.0 to 30.0", "(other)"],
        ["(other)"],
        ["(unknown)", "2024-05-01"],
    ]


@pytest.mark.parametrize(("names", "message"), [([], "Too little data"), (["device"], "Choose among: entry")])
def test_useless_and_unknown_features_are_refused(names, message):
    with pytest.raises(FootpathError, match=message):
        analyze_subgroups(TrailSet.of([["a", "b"]] * 99), names)
