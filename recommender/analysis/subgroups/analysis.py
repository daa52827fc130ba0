"""Finds unusual subgroups by SubTrails, and measures each feature's effect by DeepSubTrails."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from recommender.analysis.hypotheses.hypothesis import Histories
from recommender.analysis.sequence.model import FittedModel, Sample, model_named
from recommender.analysis.source import Progress, TrailSet
from recommender.analysis.subgroups import search
from recommender.analysis.subgroups.conditioned import ConditionedModel, Effect, FeatureSet, one_hot
from recommender.analysis.subgroups.features import features_of
from recommender.analysis.subgroups.recurrence import Recurrence
from recommender.analysis.subgroups.search import Conditions, Subgroup
from recommender.analysis.topics import OTHER
from recommender.arrays import Ints
from recommender.errors import FootpathError

MAX_SAMPLE = 100_000  # steps
LEVEL = 0.05
CIRCULAR = "pattern"  # the store makes this feature from how people move, so its subgroups are no news
_OF_THE_CLOCK = {"hour", "weekday"}
_SHOWN = 15


class Subgroups(Struct, frozen=True):
    """The result of `analyze_subgroups`: the unusual subgroups, and which features matter."""

    trails: int  # that were analysed
    steps: int
    sampled_from: int  # trails that take a step
    one_per_visitor: bool
    unit: str
    features: list[str]
    tested: int
    unusual: int  # those with p of 0.05 or less that do not rest on one day or one burst
    subgroups: list[Subgroup]  # the most unusual; empty where none is
    model: str
    pooled_pages: int
    effects: list[Effect]
    feature_sets: list[FeatureSet]  # the rows of the heat map
    owners: list[int | None]  # for each column, the row of that trail's own features
    one_offs: int = 0  # the subgroups that were left out for resting on one day or one burst


def analyze_subgroups(
    trails: TrailSet,
    features: Sequence[str] = (),
    *,
    depth: int = 2,
    model: str = "forest",
    max_steps: int = MAX_SAMPLE,
    seed: int = 0,
    progress: Progress | None = None,
) -> Subgroups:
    """Find the conjunctions of up to `depth` conditions whose trails move unlike the rest.

    `features` names columns of `trails.features`; by default all. Over `max_steps`, a sample of whole trails is
    analysed.
    """
    progress = progress or (lambda _: None)
    model_named(model)
    rng = np.random.default_rng(seed)
    # One trail for each visitor, or a busy one's habits would pass for those of everyone with the same device.
    sample = Sample(trails, max_steps, rng, one_each=True)
    chosen, training, held_out = sample.chosen, sample.training, sample.held_out
    varying = [feature for feature in features_of(trails, features) if np.ptp(feature.codes[chosen])]
    too_few = FootpathError(
        f"Too little data: the trails do not fall into kinds of {search.MIN_TRAILS} or more. "
        "Come back with more trails, or with other features."
    )
    if not varying:
        raise too_few
    codes = np.column_stack([feature.codes for feature in varying])
    steps = Histories.before_steps(trails.states, trails.starts, chosen)
    candidates = search.search(steps, trails.names, varying, depth, rng, progress)
    # A feature's rare values, pooled, describe nobody.
    candidates = {key: found for key, found in candidates.items() if OTHER not in found.conditions.values()}
    if not candidates:
        raise too_few
    tested, one_offs = len(candidates), list[Subgroup]()
    if trails.days is not None:
        one_offs = _drop_one_offs(candidates, Recurrence(search.Transitions(steps, trails.names), trails.days), codes)
    unusual = [one for key, one in candidates.items() if one.p <= LEVEL and not search.is_redundant(key, candidates)]
    unusual.sort(key=lambda found: CIRCULAR in found.conditions)

    progress("Learning to predict the next step")
    fitted = FittedModel(model, sample.walks(training), len(trails.names), one_hot(varying, codes[training]), seed)
    progress("Comparing the groups")
    conditioned = ConditionedModel(fitted, varying, sample.walks(held_out), codes[held_out])
    effects = conditioned.effects(rng)
    if trails.days is not None:
        # The model learns a burst as well as a habit.
        doubtful = _OF_THE_CLOCK.union(*(found.conditions for found in one_offs if len(found.conditions) == 1))
        doubtful -= {feature for found in unusual for feature in found.conditions}
        effects = [structs.replace(one, matters=False) if one.feature in doubtful else one for one in effects]
    # HDBSCAN finds clusters in noise too.
    sets, owners = conditioned.heat_map(codes[chosen], cluster=any(effect.matters for effect in effects))
    return Subgroups(
        trails=len(chosen),
        steps=len(steps.ends),
        sampled_from=int((trails.lengths > 1).sum()),
        one_per_visitor=trails.visitors is not None,
        unit=trails.unit,
        features=[feature.name for feature in varying],
        tested=tested,
        unusual=len(unusual),
        subgroups=unusual[:_SHOWN],
        model=model,
        pooled_pages=fitted.pooled,
        effects=sorted(effects, key=lambda effect: -effect.loss),
        feature_sets=sets,
        owners=owners,
        one_offs=len(one_offs),
    )


def _drop_one_offs(candidates: dict[Conditions, Subgroup], recurrence: Recurrence, codes: Ints) -> list[Subgroup]:
    """Remove the unusual candidates that rest on one day or one burst, and return them."""
    unusual = {key: found for key, found in candidates.items() if found.p <= LEVEL}
    habits = {
        key: recurrence.habit(search.meeting(key, codes), not _OF_THE_CLOCK.isdisjoint(found.conditions))
        for key, found in unusual.items()
    }
    for key, habit in habits.items():
        # A burst can lift a conjunction's score over that of the part whose habit it only shares.
        if habit and (habit.is_favourite or not any(map(habits.get, search.parts(key)))):
            candidates[key] = structs.replace(unusual[key], move=habit.move)
        else:
            del candidates[key]
    return [unusual[key] for key, habit in habits.items() if habit is None]
