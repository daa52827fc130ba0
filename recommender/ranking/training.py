"""Training the network on visits that its signals have not seen, and validating it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from recommender.arrays import Ints, highest
from recommender.ranking.blend import Blend, Training
from recommender.ranking.features import shortlists
from recommender.ranking.network import Examples, Network
from recommender.ranking.past import Past
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.signal import Signal, feature_names
from recommender.ranking.signals import SIGNALS, AnySignal
from recommender.ranking.validation import ValidationCase, choose_trust, reciprocal_ranks, validation_cases

Progress = Callable[[str], None]

CUTS = (0.8, 0.6, 0.4)  # shares of the visits: each period is predicted by signals fitted to all before it
GROWTH = 0.2
CATALOG_CHANGE = 0.5
MAX_EXAMPLES = 30_000
MIN_EXAMPLES = 300
VISITOR_EXAMPLES = 50  # from one visitor in one period
NAMED_SHARE = 0.6  # the other examples hide their visitor, as the panel does for most
HELD_OUT_SHARE = 0.25  # of the visits
MAX_HELD_OUT = 2000
MIN_HELD_OUT = 30
MAX_NETWORKS = 3
_CHUNK = 128


def fit_blend(
    past: Past, named: Ints, stored: Ints, earlier: Training | None, progress: Progress, *, hurry: bool
) -> Blend:
    """Fit the signals, and train a network unless `earlier` has one that will do. `stored` dates each view.

    The signals are published, so they learn no pseudonym but the `named` ones. The network holds none.
    """
    public = int(past.pages.public.sum())
    features = feature_names(SIGNALS)  # a network can score only those that it was trained on
    training = earlier if earlier and earlier.features == features else Training()
    if not still_fits(training, stored, public):
        basis = {"views": len(stored), "stored": int(stored.max(initial=0)), "public": public}
        training = replace(training, due=True) if hurry else replace(train(past, progress), features=features, **basis)
    progress("Fitting the signals")
    past = past.naming_only(named)
    return Blend(training, cast("list[AnySignal]", fit_signals(past) if training.trust else []))


def still_fits(training: Training, stored: Ints, public: int) -> bool:
    """Whether neither the views nor the catalog have changed much since the training."""
    new = max(int((stored > training.stored).sum()), len(stored) - training.views)
    similar = max(public, training.public) <= min(public, training.public) * (1 + CATALOG_CHANGE)
    return new <= training.views * GROWTH and similar and not training.due


def fit_signals(past: Past) -> list[Signal]:
    # On matrices this small more threads only spin, and they would make results depend on the machine.
    with threadpool_limits(1, "blas"):
        return [kind.fit(past) for kind in SIGNALS]


def train(past: Past, progress: Progress) -> Training:
    if len(past.targets) < MIN_EXAMPLES:
        return Training()
    random = np.random.default_rng(0)
    periods = _periods(past, random)
    share = min(HELD_OUT_SHARE, MAX_HELD_OUT / (1 + sum(len(targets) for _, targets in periods)))
    held = (random.random(past.steps.visit[-1] + 1) < share)[past.steps.visit]

    progress("Making training examples from past visits")
    made, held_parts = _Pile(sum(len(targets) for _, targets in periods)), list[Examples]()
    validation: list[ValidationCase] = []
    for start, targets in periods:
        earlier = past.until(start)
        signals = fit_signals(earlier)
        made.add(_examples(past, earlier, signals, targets[~held[targets]], random))
        held_parts += _examples(past, earlier, signals, targets[held[targets]], random)
        validation += validation_cases(past, earlier, signals, targets[held[targets]])
        del earlier, signals
    count, spare = made.count, sum(len(part.target) for part in held_parts)
    if count < MIN_EXAMPLES or len(validation) < MIN_HELD_OUT:
        return Training()

    progress(f"Training on {count + spare:,} examples")
    made.add(held_parts)
    examples = made.first(count + spare)
    with threadpool_limits(1, "blas"):
        first = Network.train(made.first(count), seed=0)
        if not (trust := choose_trust(reciprocal_ranks(first, validation))):
            return Training(examples=count + spare)
        # With few examples one network is noisy, and there is time to average several. These get all the examples.
        more = [Network.train(examples, seed) for seed in range(1, min(MAX_NETWORKS, MAX_EXAMPLES // count))]
    return Training(Network.mean([first, *more]), trust, count + spare)


class _Pile:
    """Examples in arrays that are made once, since joining their parts would take twice the memory."""

    def __init__(self, most: int) -> None:
        self.count = 0
        self._most = most
        self._columns: list[Any] = []

    def add(self, parts: Iterable[Examples]) -> None:
        for part in parts:
            self._columns = self._columns or [np.empty((self._most, *one.shape[1:]), one.dtype) for one in part]
            for column, values in zip(self._columns, part, strict=True):
                column[self.count : self.count + len(values)] = values
            self.count += len(part.target)

    def first(self, count: int) -> Examples:
        return Examples(*(column[:count] for column in self._columns))


def _periods(past: Past, random: np.random.Generator) -> list[tuple[int, Ints]]:
    """The start of each period, newest first, and the targets to learn from in it."""
    periods, room, end = [], MAX_EXAMPLES, None
    for start in map(past.time_at, CUTS):
        if len(targets := _fair(past, past.targets_between(start, end), random)[:room]):
            periods.append((start, targets))
        room, end = room - len(targets), start
    return periods


def _fair(past: Past, targets: Ints, random: np.random.Generator) -> Ints:
    """Shuffle the targets, and keep a limited number of each visitor."""
    targets = random.permutation(targets)
    return targets[np.sort(highest(past.steps.person[targets], -np.arange(len(targets)), VISITOR_EXAMPLES))]


def _examples(
    past: Past, earlier: Past, signals: Sequence[Signal], targets: Ints, random: np.random.Generator
) -> Iterator[Examples]:
    for start in range(0, len(targets), _CHUNK):
        chunk = targets[start : start + _CHUNK]
        found = shortlists(signals, past.queries(chunk, earlier.known, random.random(len(chunk)) < NAMED_SHARE))
        query, place = (found.pages == past.steps.page[chunk, None]).nonzero()
        yield Examples(
            found.features[query].astype(np.float16),
            found.query_features[query],
            found.pages[query] != UNKNOWN,
            place,
            past.steps.weight[chunk[query]].astype(np.float32),
        )
