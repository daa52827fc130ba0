"""Training the network on visits that its signals have not seen, and finding out how far to trust it."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from recommender.models import markov
from recommender.models.sparse import Floats, Ints, Vector, highest
from recommender.ranking import fallback
from recommender.ranking.blend import Blend, Training, mixed
from recommender.ranking.features import shortlists
from recommender.ranking.network import Lessons, Network
from recommender.ranking.past import Past
from recommender.ranking.questions import UNKNOWN
from recommender.ranking.signal import Signal
from recommender.ranking.signals import SIGNALS, AnySignal

Progress = Callable[[str], None]

CUTS = (0.8, 0.6, 0.4)  # shares of the visits: each period is asked of signals fitted to all before it
MAX_STEPS = 1_000_000  # the newest
GROWTH = 0.2
MAX_LESSONS = 30_000
MIN_LESSONS = 300
VISITOR_LESSONS = 50  # from one visitor in one period
NAMED_SHARE = 0.6  # the other lessons hide their visitor, as the panel does for most
HELD_OUT_SHARE = 0.25  # of the newest period's visits
MAX_HELD_OUT = 2000
MIN_HELD_OUT = 30
TRUSTS = (1.0, 0.75, 0.5, 0.25)
DEPTH = 20
_CHUNK = 128


def fit_blend(past: Past, stored: Ints, earlier: Training | None, progress: Progress) -> Blend:
    """`stored` is when each view arrived."""
    past, public = past.newest(MAX_STEPS), int(past.pages.public.sum())
    if earlier is not None and still_fits(earlier, stored, public):
        training = earlier
    else:
        training = replace(train(past, progress), views=len(stored), stored=int(stored.max(initial=0)), public=public)
    progress("Fitting the signals")
    return Blend(training, cast("list[AnySignal]", fit_signals(past) if training.trust else []))


def still_fits(training: Training, stored: Ints, public: int) -> bool:
    """Whether no view was removed since the training, and neither the log nor the catalog has changed much."""
    return (
        int((stored <= training.stored).sum()) >= training.views
        and len(stored) <= training.views * (1 + GROWTH)
        and abs(public - training.public) <= training.public * GROWTH
    )


def fit_signals(past: Past, kinds: Sequence[type[Signal]] = SIGNALS) -> list[Signal]:
    # On matrices this small more threads only spin, and they would make results depend on the machine.
    with threadpool_limits(1, "blas"):
        return [kind.fit(past) for kind in kinds]


def train(past: Past, progress: Progress, kinds: Sequence[type[Signal]] = SIGNALS) -> Training:
    if len(past.answers) < MIN_LESSONS:
        return Training()
    random = np.random.default_rng(0)
    starts = [past.time_at(cut) for cut in CUTS]
    periods = [_fair(past, past.asked(start, end), random) for start, end in zip(starts, [None, *starts], strict=False)]
    held_out, periods[0] = _hold_out(past, periods[0], random)
    if len(held_out) < MIN_HELD_OUT:
        return Training()

    progress("Making lessons from past visits")
    parts: list[Lessons] = []
    room = MAX_LESSONS
    for start, answers in zip(starts, periods, strict=True):
        if not room:
            break
        earlier = past.until(start)
        signals = fit_signals(earlier, kinds)
        if start == starts[0]:
            examined = earlier, signals
        parts += _lessons(past, earlier, signals, answers[:room], random)
        room -= len(answers[:room])
    if (count := sum(len(part.answer) for part in parts)) < MIN_LESSONS:
        return Training()

    progress(f"Training on {count:,} lessons")
    with threadpool_limits(1, "blas"):
        network = Network.train(Lessons(*map(np.concatenate, zip(*parts, strict=True))))
    trust = choose_trust(_examine(past, *examined, network, held_out))
    return Training(network if trust else None, trust, count)


def choose_trust(marks: Floats) -> float:
    """The highest trust that is no worse than the fallback, nor clearly worse than another.

    `marks` has a row for each question, a column for each of TRUSTS, and a last column for the fallback.
    """
    behind = marks[:, [marks.mean(axis=0).argmax()]] - marks
    close = behind.mean(axis=0) <= behind.std(axis=0) / len(marks) ** 0.5
    good = close & (marks.mean(axis=0) >= marks[:, -1].mean())
    return next((trust for trust, chosen in zip(TRUSTS, good, strict=False) if chosen), 0.0)


def _fair(past: Past, answers: Ints, random: np.random.Generator) -> Ints:
    """Shuffle the answers, and keep a limited number of each visitor."""
    answers = random.permutation(answers)
    return answers[np.sort(highest(past.steps.person[answers], -np.arange(len(answers)), VISITOR_LESSONS))]


def _hold_out(past: Past, answers: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    share = min(HELD_OUT_SHARE, MAX_HELD_OUT / max(len(answers), 1))
    held = (random.random(past.steps.visit[-1] + 1) < share)[past.steps.visit[answers]]
    return answers[held], answers[~held]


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


def _examine(past: Past, earlier: Past, signals: Sequence[Signal], network: Network, answers: Ints) -> Floats:
    """The reciprocal rank of each answer, as `choose_trust` takes them. No visitor is named: that is the hard case."""
    traversals = markov.count(earlier.traversals(), past.pages.public)
    marks = []
    for step in answers:
        question = past.questions(np.array([step]), earlier.known, np.zeros(1, bool))
        pages, features, setting, _ = shortlists(signals, question)
        listed = pages != UNKNOWN
        chances = Vector(pages[listed], network.chances(features, setting, listed)[listed])
        recent = past.steps.page[max(past.first[step], step - markov.HISTORY) : step].tolist()
        plain = fallback.scores(traversals, recent, past.links.row(recent[-1])).without(question.seen)
        rankings = [*(mixed(chances, plain, trust) for trust in TRUSTS), plain]
        marks.append([reciprocal_rank(found.best(DEPTH).pages.tolist(), past.steps.page[step]) for found in rankings])
    return np.array(marks) * past.steps.weight[answers, None]


def reciprocal_rank[T](ranking: Sequence[T], answer: T) -> float:
    return 1 / (ranking.index(answer) + 1) if answer in ranking else 0
