"""Training the network on visits that its signals have not seen, and finding out how far to trust it."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from recommender.arrays import Ints, highest
from recommender.ranking.blend import Blend, Training
from recommender.ranking.features import shortlists
from recommender.ranking.network import Lessons, Network
from recommender.ranking.past import Past
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.signal import Signal
from recommender.ranking.signals import SIGNALS, AnySignal
from recommender.ranking.validation import Task, choose_trust, marks, tasks

Progress = Callable[[str], None]

CUTS = (0.8, 0.6, 0.4)  # shares of the visits: each period is asked of signals fitted to all before it
MAX_STEPS = 1_000_000  # the newest
GROWTH = 0.2
CATALOG_CHANGE = 0.5
MAX_LESSONS = 30_000
MIN_LESSONS = 300
VISITOR_LESSONS = 50  # from one visitor in one period
NAMED_SHARE = 0.6  # the other lessons hide their visitor, as the panel does for most
HELD_OUT_SHARE = 0.25  # of the visits
MAX_HELD_OUT = 2000
MIN_HELD_OUT = 30
MAX_NETWORKS = 3
_CHUNK = 128


def fit_blend(past: Past, stored: Ints, earlier: Training | None, progress: Progress, *, hurry: bool) -> Blend:
    """`stored` is when each view arrived."""
    past, public = past.newest(MAX_STEPS), int(past.pages.public.sum())
    training = earlier or Training()
    if not (hurry or still_fits(training, stored, public)):
        training = replace(train(past, progress), views=len(stored), stored=int(stored.max(initial=0)), public=public)
    progress("Fitting the signals")
    return Blend(training, cast("list[AnySignal]", fit_signals(past) if training.trust else []))


def still_fits(training: Training, stored: Ints, public: int) -> bool:
    """Whether no view was removed since the training, and neither the log nor the catalog has changed much."""
    return (
        int((stored <= training.stored).sum()) >= training.views
        and len(stored) <= training.views * (1 + GROWTH)
        and max(public, training.public) <= min(public, training.public) * (1 + CATALOG_CHANGE)
    )


def fit_signals(past: Past) -> list[Signal]:
    # On matrices this small more threads only spin, and they would make results depend on the machine.
    with threadpool_limits(1, "blas"):
        return [kind.fit(past) for kind in SIGNALS]


def train(past: Past, progress: Progress) -> Training:
    if len(past.answers) < MIN_LESSONS:
        return Training()
    random = np.random.default_rng(0)
    periods = _periods(past, random)
    share = min(HELD_OUT_SHARE, MAX_HELD_OUT / (1 + sum(len(answers) for _, answers in periods)))
    held = (random.random(past.steps.visit[-1] + 1) < share)[past.steps.visit]

    progress("Making lessons from past visits")
    taught: list[Lessons] = []
    withheld: list[Lessons] = []
    exam: list[Task] = []
    for start, answers in periods:
        earlier = past.until(start)
        signals = fit_signals(earlier)
        taught += _lessons(past, earlier, signals, answers[~held[answers]], random)
        withheld += _lessons(past, earlier, signals, answers[held[answers]], random)
        exam += tasks(past, earlier, signals, answers[held[answers]])
    count, spare = (sum(len(part.answer) for part in parts) for parts in (taught, withheld))
    if count < MIN_LESSONS or len(exam) < MIN_HELD_OUT:
        return Training()

    progress(f"Training on {count + spare:,} lessons")
    lessons = Lessons(*map(np.concatenate, zip(*taught, *withheld, strict=True)))
    with threadpool_limits(1, "blas"):
        first = Network.train(Lessons(*(column[:count] for column in lessons)), seed=0)  # type: ignore[arg-type]
        if not (trust := choose_trust(marks(first, exam))):
            return Training(lessons=count + spare)
        # Few lessons leave more to chance, and leave time to average it out. These also learn what was held out.
        more = [Network.train(lessons, seed) for seed in range(1, min(MAX_NETWORKS, MAX_LESSONS // count))]
    return Training(Network.mean([first, *more]), trust, count + spare)


def _periods(past: Past, random: np.random.Generator) -> list[tuple[int, Ints]]:
    """The start of each period, newest first, and the answers to learn from in it."""
    periods, room, end = [], MAX_LESSONS, None
    for start in map(past.time_at, CUTS):
        if len(answers := _fair(past, past.asked(start, end), random)[:room]):
            periods.append((start, answers))
        room, end = room - len(answers), start
    return periods


def _fair(past: Past, answers: Ints, random: np.random.Generator) -> Ints:
    """Shuffle the answers, and keep a limited number of each visitor."""
    answers = random.permutation(answers)
    return answers[np.sort(highest(past.steps.person[answers], -np.arange(len(answers)), VISITOR_LESSONS))]


def _lessons(
    past: Past, earlier: Past, signals: Sequence[Signal], answers: Ints, random: np.random.Generator
) -> Iterator[Lessons]:
    for start in range(0, len(answers), _CHUNK):
        chunk = answers[start : start + _CHUNK]
        found = shortlists(signals, past.questions(chunk, earlier.known, random.random(len(chunk)) < NAMED_SHARE))
        question, place = (found.pages == past.steps.page[chunk, None]).nonzero()
        yield Lessons(
            found.features[question].astype(np.float16),
            found.setting[question],
            found.pages[question] != UNKNOWN,
            place,
            past.steps.weight[chunk[question]].astype(np.float32),
        )
