"""Training examples, from visits that the signals were not fitted to."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

import numpy as np

from recommender.arrays import Flags, Ints, highest, total
from recommender.ranking.features import shortlists
from recommender.ranking.network import UNLISTED, Examples
from recommender.ranking.objectives import Case, Objective
from recommender.ranking.past import Past
from recommender.ranking.queries import UNKNOWN, Queries
from recommender.ranking.signal import Signal
from recommender.view import DAY_SECONDS

VISITOR_EXAMPLES = 50  # from one visitor in one period
_CHUNK = 128


def sample(past: Past, start: int, end: int | None, random: np.random.Generator) -> Ints:
    """Shuffle the targets of the visits that began in a period, and keep a limited number of each visitor."""
    began = past.began[past.targets]
    targets = random.permutation(past.targets[(began >= start) & (end is None or began < end)])
    return targets[np.sort(highest(past.steps.person[targets], -np.arange(len(targets)), VISITOR_EXAMPLES))]


def cases(objective: Objective, past: Past, known: Flags, targets: Ints, random: np.random.Generator) -> Iterator[Case]:
    for step, draw in zip(targets.tolist(), random.random(len(targets)).tolist(), strict=True):
        case = objective.case(past, step, known, draw)
        yield case._replace(query=case.query._replace(time=past.steps.time[step] / 1e6))


def examples(
    objective: Objective, earlier: Past, signals: Sequence[Signal], labelled: Iterable[Case]
) -> Iterator[Examples]:
    """Make a shortlist for each case, and keep those that hold an answer."""
    answered = ((case.query, total(case.answers, case.imputed).as_dict()) for case in labelled)
    for chunk in batched(((query, gains) for query, gains in answered if any(gains.values())), _CHUNK):
        queries = Queries([query for query, _ in chunk])
        found = shortlists(signals, queries, objective.shortlist, objective.candidates(earlier))
        # An article that was not yet published is no negative example.
        found.pages[earlier.content.published[found.pages] > queries.time[:, None] + DAY_SECONDS] = UNKNOWN
        rows = zip(chunk, found.pages.tolist(), strict=True)
        gains = np.array([[answers.get(page, 0) for page in pages] for (_, answers), pages in rows], np.float32)
        kept = gains.any(axis=1)
        offset = (found.pages[kept] == UNKNOWN) * UNLISTED
        yield Examples(found.features[kept].astype(np.float16), found.query_features[kept], offset, gains[kept])


class ExampleBuffer:
    """Examples in preallocated arrays, since joining their parts would take twice the memory."""

    def __init__(self, most: int) -> None:
        self.count = 0
        self._most = most
        self._columns: list[Any] = []

    def add(self, parts: Iterable[Examples]) -> None:
        for part in parts:
            self._columns = self._columns or [np.empty((self._most, *one.shape[1:]), one.dtype) for one in part]
            for column, values in zip(self._columns, part, strict=True):
                column[self.count : self.count + len(values)] = values
            self.count += len(part.gains)

    def between(self, start: int, end: int) -> Examples:
        return Examples(*(column[start:end] for column in self._columns))
