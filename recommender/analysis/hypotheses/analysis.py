"""Ranks hypotheses by how well they predict real steps, and adds HypTrails, MixedTrails and their deep forms."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from recommender.analysis.hypotheses.hypothesis import Groups, Hypothesis, Mixed, draw_walks
from recommender.analysis.hypotheses.ready_made import SiteFacts, at_random, ready_made
from recommender.analysis.hypotheses.scoring import STRENGTHS, StepScorer
from recommender.analysis.sequence.model import FittedModel, Sample, Scores, model_named, taken
from recommender.analysis.source import Progress, TrailSet
from recommender.arrays import Floats
from recommender.errors import FootpathError

MAX_SAMPLE = 500_000  # steps
_WALKS = 2000
_LEAST_AT_STEP = 10  # trails; a mean of fewer is noise


class Losses(Struct, frozen=True):
    """How the sequence model scores some walks."""

    loss: float
    loss_by_step: list[float]
    rank_by_step: list[float]


class HypothesisScore(Struct, frozen=True):
    """The scores of one hypothesis."""

    name: str
    gain: float  # mean of ln(chance of a held-out step / its chance at random)
    gain_by_step: list[float]
    beats_random: bool
    share: float | None  # of the steps, in the best blend of all; None for the mix
    log_evidence: list[float]  # at each of `strengths`
    walks: Losses
    example: tuple[str, str] | None = None  # the step, from and to, that it owes most of its gain to


class Group(Struct, frozen=True):
    name: str
    steps: int
    hypothesis: str  # the one that it follows in the mix
    log_evidence: dict[str, list[float]]


class Comparison(Struct, frozen=True):
    """The result of `analyze_hypotheses`: each hypothesis's scores, best first."""

    trails: int  # that were analysed
    steps: int
    sampled_from: int  # trails that take a step
    pages: int
    unit: str
    best: str | None  # None where none beats random
    close: list[str]  # those that the best does not clearly beat
    hypotheses: list[HypothesisScore]  # highest gain first
    strengths: list[float]
    strength: float  # at which a hypothesis has the highest evidence of all
    groups: list[Group]
    mix: HypothesisScore | None  # None where all groups follow one hypothesis
    mix_is_better: bool
    blend_gain: float
    model: str
    model_steps: int  # that it learnt from
    pooled_pages: int
    real: Losses  # of held-out trails
    left_out: dict[str, str]


def analyze_hypotheses(
    trails: TrailSet,
    own: Sequence[Hypothesis] = (),
    *,
    site: SiteFacts | None = None,
    ready: bool = True,
    groups: Groups | None = None,
    model: str = "forest",
    max_steps: int = MAX_SAMPLE,
    seed: int = 0,
    progress: Progress | None = None,
) -> Comparison:
    """Compare your `own` hypotheses, the ready-made ones unless `ready` is false, and any page at random.

    `site` gives the links and titles that some ready-made ones need. `groups` divides the steps for MixedTrails; by
    default into first steps and later ones. Over `max_steps`, a sample of whole trails is analysed.
    """
    progress = progress or (lambda _: None)
    model_named(model)
    rng = np.random.default_rng(seed)
    sample = Sample(trails, max_steps, rng)
    scorer = StepScorer(trails, sample, groups or Groups.at_step(2))
    arrivals = scorer.steps.targets[scorer.learning]
    made, left_out = ready_made(trails, site or SiteFacts(), arrivals) if ready else ([], {})
    hypotheses = [*own, *made, at_random(trails)]
    names = [hypothesis.name for hypothesis in hypotheses]
    if twice := [name for name in names if names.count(name) > 1]:
        raise FootpathError(f"Two hypotheses are named {twice[0]!r}. Rename your file or function.")

    # Before the model, so that a mistake in the user's function shows at once.
    chances, evidence, group_evidence = [], [], {}
    for hypothesis in hypotheses:
        progress(f"Testing “{hypothesis.name}” on the real steps")
        beliefs = hypothesis.beliefs(scorer.steps)
        chances.append(beliefs.chances(scorer.steps.targets) * len(trails.names))
        evidence.append(scorer.evidence(beliefs, np.arange(len(beliefs.rows))))
        group_evidence[hypothesis.name] = [scorer.evidence(beliefs, steps) for steps in scorer.of_group]
    gains = [scorer.gains(each[:, None])[0] for each in chances]
    blend_gains, shares = scorer.gains(np.column_stack(chances)[:, :-1])
    parts, mix_gains = scorer.mix(chances)

    progress("Learning to predict the next step")
    fitted = FittedModel(model, sample.walks(sample.training), len(trails.names), seed=seed)
    walkers = np.resize(sample.held_out, _WALKS)
    real = sample.walks(walkers)
    shown = int((taken(real[: len(sample.held_out)]).sum(axis=0) >= _LEAST_AT_STEP).sum())

    def scored(hypothesis: Hypothesis, own_gains: Floats, share: float | None, own_evidence: Floats) -> HypothesisScore:
        progress(f"Simulating “{hypothesis.name}”")
        losses = _losses(fitted.score(draw_walks(hypothesis, real, walkers, rng)), shown)
        gain, by_step = float(own_gains[scorer.held_out].mean()), scorer.by_step(own_gains)[:shown]
        is_clear = scorer.is_clear(own_gains)
        example = scorer.example(own_gains, trails.names) if is_clear else None
        return HypothesisScore(hypothesis.name, gain, by_step, is_clear, share, own_evidence.tolist(), losses, example)

    results = list(map(scored, hypotheses, gains, shares.tolist(), evidence))
    order = sorted(range(len(results)), key=lambda number: -results[number].gain)
    top = order[0]
    mix = None
    if len({part for part, steps in zip(parts, scorer.of_group, strict=True) if len(steps)}) > 1:
        mixed = Mixed("the mix", scorer.groups, [hypotheses[part] for part in parts])
        summed = np.sum([group_evidence[part.name][at] for at, part in enumerate(mixed.parts)], axis=0)
        mix = scored(mixed, mix_gains, None, summed)
    return Comparison(
        trails=len(sample.chosen),
        steps=len(scorer.steps.ends),
        sampled_from=int((trails.lengths > 1).sum()),
        pages=len(trails.names),
        unit=trails.unit,
        best=names[top] if results[top].beats_random else None,
        close=[names[other] for other in order[1:] if not scorer.is_clear(gains[top] - gains[other])],
        hypotheses=[results[number] for number in order],
        strengths=list(STRENGTHS),
        strength=STRENGTHS[1 + int(np.max(evidence, axis=0)[1:].argmax())],
        groups=[
            Group(name, len(steps), names[part], {n: e[at].tolist() for n, e in group_evidence.items()})
            for at, (name, steps, part) in enumerate(zip(scorer.groups.names, scorer.of_group, parts, strict=True))
            if len(steps)
        ],
        mix=mix,
        mix_is_better=mix is not None and scorer.is_clear(mix_gains - gains[top]),
        blend_gain=float(blend_gains[scorer.held_out].mean()),
        model=model,
        model_steps=fitted.learning_steps,
        pooled_pages=fitted.pooled,
        real=_losses(fitted.score(real), shown),
        left_out=left_out,
    )


def _losses(scores: Scores, steps: int) -> Losses:
    loss, rank = (np.nanmean(each[:, :steps], axis=0).tolist() for each in scores)
    return Losses(float(np.nanmean(scores.loss)), loss, rank)
