"""Loads the shipped networks, trains a site's corrections to them, and weighs those on a validation set."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from recommender.arrays import Floats, Ints
from recommender.ranking.examples import ExampleBuffer, cases, examples, sample
from recommender.ranking.features import layout
from recommender.ranking.network import Examples, Layers, Network, softmax
from recommender.ranking.objectives import OBJECTIVES, Case, Objective
from recommender.ranking.past import Past
from recommender.ranking.ranker import Ranker, Scorer, Training, feature_names
from recommender.ranking.results import Results
from recommender.ranking.signal import Signal
from recommender.ranking.signals import SIGNALS, AnySignal
from recommender.weights import shipped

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
    past: Past,
    results: Results,
    named: Ints,
    stored: Ints,
    earlier: Training | None,
    progress: Progress,
    *,
    hurry: bool,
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
    return Ranker(training, cast("list[AnySignal]", list(signals.values())), results)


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
                scorers[objective.name] = _corrected(
                    scorers[objective.name], objective, *_collect_examples(past, objective)
                )
    return scorers


def _shipped() -> dict[str, Scorer]:
    return {objective.name: Scorer(default_network(objective), feature_names(objective)) for objective in OBJECTIVES}


def _collect_examples(past: Past, objective: Objective) -> tuple[ExampleBuffer, int]:
    """Return the examples, and the number of them that come before those of the visitors who are held out."""
    random, room, end, periods = np.random.default_rng(0), objective.max_examples, None, []
    for start in map(past.time_at, CUTS):
        if len(targets := sample(past, start, end, random)[:room]):
            periods.append((start, targets))
        room, end = room - len(targets), start
    total = objective.max_examples - room
    is_held = (random.random(len(past.groups)) < min(VALIDATION_SHARE, MAX_VALIDATION / (total + 1)))[past.steps.person]
    buffer, validation = ExampleBuffer(total), list[Examples]()
    for start, targets in periods:
        earlier = past.until(start)
        signals = list(fit_signals(earlier, objective.signals).values())
        for_training, for_validation = (
            cases(objective, past, earlier.known, targets[is_held[targets] == side], random) for side in (0, 1)
        )
        buffer.add(examples(objective, earlier, signals, for_training))
        validation += examples(objective, earlier, signals, (Case(case.query, case.answers) for case in for_validation))
        del earlier, signals
    count = buffer.count
    buffer.add(validation)
    return buffer, count


def _corrected(shipped: Scorer, objective: Objective, buffer: ExampleBuffer, count: int) -> Scorer:
    if count < MIN_EXAMPLES or buffer.count - count < MIN_VALIDATION:
        return shipped
    for start in range(0, buffer.count, _CHUNK):
        features, query_features, offset, _ = buffer.between(start, min(start + _CHUNK, buffer.count))
        offset += shipped.network.scores(features, query_features)
    first, validation = Network.train(buffer.between(0, count), seed=0), buffer.between(count, buffer.count)
    correction = first.scores(validation.features, validation.query_features)
    # By log-likelihood, as measures of rank are too noisy for the few visitors that a small site can spare.
    chances = (softmax(validation.offset + weight * correction) for weight in MIXING_WEIGHTS)
    fits = [(validation.gains * np.log(each)).sum(axis=1) for each in chances]
    if not (weight := choose_mixing_weight(np.column_stack(fits))):
        return replace(shipped, examples=buffer.count)
    # With few examples one network is noisy, and there is time to average several. These get all the examples.
    seeds = range(1, min(MAX_NETWORKS, objective.max_examples // count))
    own = [first, *(Network.train(buffer.between(0, buffer.count), seed) for seed in seeds)]
    network = Network.weighted_sum([shipped.network, *own], [1, *[weight / len(own)] * len(own)])
    return replace(shipped, network=network, mixing_weight=weight, examples=buffer.count)


def choose_mixing_weight(fits: Floats) -> float:
    """Choose the weight with the highest lead over the shipped network, less one standard error of that lead.

    `fits` has a row for each validation example, and a column for each of MIXING_WEIGHTS.
    """
    lead = fits - fits[:, :1]
    return MIXING_WEIGHTS[int((lead.mean(axis=0) - lead.std(axis=0) / len(lead) ** 0.5).argmax())]


def default_network(objective: Objective) -> Network:
    """Load the shipped network. It is stored by feature name, so a new feature starts with no weight."""
    stored = shipped(objective.name)
    layers = {name: stored[name] for name in Layers._fields}
    for name, features in _named_layers(objective).items():
        nothing = np.zeros_like(next(iter(stored[name].values())))
        layers[name] = [stored[name].get(feature, nothing) for feature in features]
    return Network(Layers(**{name: np.array(values, np.float32) for name, values in layers.items()}))


def as_plain_data(network: Network, objective: Objective) -> dict[str, Any]:
    stored = {name: layer.astype(float).round(4).tolist() for name, layer in network.layers._asdict().items()}
    named = {name: dict(zip(rows, stored[name], strict=True)) for name, rows in _named_layers(objective).items()}
    return stored | named


def _named_layers(objective: Objective) -> dict[str, list[str]]:
    names = layout(objective.signals)
    return {"direct": names.page_features, "of_page": names.page_features, "of_query": names.query_features}
