"""Training a site's corrections to the shipped networks, and choosing their weight on a validation set."""

from collections.abc import Callable, Iterable
from typing import cast

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from recommender.arrays import Floats, Ints
from recommender.ranking.defaults import default_network
from recommender.ranking.examples import Pile, cases, examples, sample
from recommender.ranking.network import Examples, Network, softmax
from recommender.ranking.objectives import OBJECTIVES, Case, Objective
from recommender.ranking.past import Past
from recommender.ranking.ranker import Ranker, Scorer, Training, feature_names
from recommender.ranking.signal import Signal
from recommender.ranking.signals import SIGNALS, AnySignal

Progress = Callable[[str], None]

CUTS = (0.8, 0.6, 0.4)  # shares of the visits: each period is predicted by signals fitted to all before it
GROWTH = 0.2
CATALOG_CHANGE = 0.5
MIN_EXAMPLES = 300
VALIDATION_SHARE = 0.25  # of the visitors
MAX_VALIDATION = 3000
MIN_VALIDATION = 30
MIXING_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)
MAX_NETWORKS = 3
_CHUNK = 1024


def fit_ranker(
    past: Past, named: Ints, stored: Ints, earlier: Training | None, progress: Progress, *, hurry: bool
) -> Ranker:
    """Fit the signals, and train unless `earlier` will do. `stored` dates each view.

    The signals are published, so they learn no pseudonym but the `named` ones. The networks hold none.
    """
    public = int(past.pages.public.sum())
    training = earlier if earlier and earlier.suits_the_signals() else Training(_shipped())
    # On matrices this small more threads only spin, and they would make results depend on the machine.
    with threadpool_limits(1, "blas"):
        if not still_fits(training, stored, public):
            basis = {"views": len(stored), "stored": int(stored.max(initial=0)), "public": public}
            training = replace(training, due=True) if hurry else Training(train(past, progress), False, **basis)
        progress("Fitting the signals")
        signals = fit_signals(past.naming_only(named), SIGNALS)
    return Ranker(training, cast("list[AnySignal]", list(signals.values())))


def still_fits(training: Training, stored: Ints, public: int) -> bool:
    """Whether neither the views nor the catalog have changed much since the training."""
    new = max(int((stored > training.stored).sum()), len(stored) - training.views)
    similar = max(public, training.public) <= min(public, training.public) * (1 + CATALOG_CHANGE)
    return new <= training.views * GROWTH and similar and not training.due


def fit_signals(past: Past, kinds: Iterable[type[Signal]]) -> dict[type[Signal], Signal]:
    return {kind: kind.fit(past) for kind in kinds}


def train(past: Past, progress: Progress) -> dict[str, Scorer]:
    scorers = _shipped()
    if len(past.targets) >= MIN_EXAMPLES:
        for objective in OBJECTIVES:
            if objective.candidates(past).any():
                progress(f"Learning {objective.name} from past visits")
                scorers[objective.name] = _corrected(scorers[objective.name], objective, *_pile(past, objective))
    return scorers


def _shipped() -> dict[str, Scorer]:
    return {objective.name: Scorer(default_network(objective), feature_names(objective)) for objective in OBJECTIVES}


def _pile(past: Past, objective: Objective) -> tuple[Pile, int]:
    """Return the examples, and the number of them that come before those of the visitors who are held out."""
    random, room, end, periods = np.random.default_rng(0), objective.max_examples, None, []
    for start in map(past.time_at, CUTS):
        if len(targets := sample(past, start, end, random)[:room]):
            periods.append((start, targets))
        room, end = room - len(targets), start
    total = objective.max_examples - room
    is_held = (random.random(len(past.groups)) < min(VALIDATION_SHARE, MAX_VALIDATION / (total + 1)))[past.steps.person]
    pile, validation = Pile(total), list[Examples]()
    for start, targets in periods:
        earlier = past.until(start)
        signals = list(fit_signals(earlier, objective.signals).values())
        free, held = (
            cases(objective, past, earlier.known, targets[is_held[targets] == side], random) for side in (0, 1)
        )
        pile.add(examples(objective, earlier, signals, free))
        validation += examples(objective, earlier, signals, (Case(case.query, case.answers) for case in held))
        del earlier, signals
    count = pile.count
    pile.add(validation)
    return pile, count


def _corrected(shipped: Scorer, objective: Objective, pile: Pile, count: int) -> Scorer:
    if count < MIN_EXAMPLES or pile.count - count < MIN_VALIDATION:
        return shipped
    for start in range(0, pile.count, _CHUNK):
        features, query_features, offset, _ = pile.between(start, min(start + _CHUNK, pile.count))
        offset += shipped.network.scores(features, query_features)
    first, validation = Network.train(pile.between(0, count), seed=0), pile.between(count, pile.count)
    correction = first.scores(validation.features, validation.query_features)
    fits = [log_likelihood(validation.offset + weight * correction, validation.gains) for weight in MIXING_WEIGHTS]
    if not (weight := choose_mixing_weight(np.column_stack(fits))):
        return replace(shipped, examples=pile.count)
    # With few examples one network is noisy, and there is time to average several. These get all the examples.
    seeds = range(1, min(MAX_NETWORKS, objective.max_examples // count))
    own = [first, *(Network.train(pile.between(0, pile.count), seed) for seed in seeds)]
    network = Network.weighted_sum([shipped.network, *own], [1, *[weight / len(own)] * len(own)])
    return replace(shipped, network=network, mixing_weight=weight, examples=pile.count)


def log_likelihood(scores: Floats, gains: Floats) -> Floats:
    """Of each example's answers. Measures of rank are too noisy for the few visitors that a small site can spare."""
    found: Floats = (gains * np.log(softmax(scores))).sum(axis=1)
    return found


def choose_mixing_weight(fits: Floats) -> float:
    """Choose the weight with the highest lead over the shipped network, less one standard error of that lead.

    `fits` has a row for each validation example, and a column for each of MIXING_WEIGHTS.
    """
    lead = fits - fits[:, :1]
    return MIXING_WEIGHTS[int((lead.mean(axis=0) - lead.std(axis=0) / len(lead) ** 0.5).argmax())]
