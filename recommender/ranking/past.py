"""The steps that signals are fitted to, and the queries and targets that they give."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from recommender.arrays import Flags, Floats, Ints, Rows
from recommender.catalog.page_index import PageIndex
from recommender.models.markov import Moves
from recommender.ranking.queries import ANONYMOUS, LOOK_BACK, RECENT, UNKNOWN, Queries, pair_keys


class Steps(NamedTuple):
    """Trails, laid end to end."""

    visitor: Ints
    person: Ints
    visit: Ints
    time: Ints
    page: Ints
    source: Ints  # where its traversal began, or UNKNOWN if it is none
    weight: Floats


@dataclass(frozen=True)
class Past:
    steps: Steps
    pages: PageIndex
    links: Rows

    @property
    def size(self) -> int:
        return len(self.pages.urls)

    def only(self, kept: Flags) -> Self:
        return replace(self, steps=Steps(*(column[kept] for column in self.steps)))  # type: ignore[arg-type]

    def naming_only(self, visitors: Ints) -> Self:
        """Return the same steps with every other pseudonym made ANONYMOUS."""
        visitor = np.where(np.isin(self.steps.visitor, visitors), self.steps.visitor, np.uint64(ANONYMOUS))
        return replace(self, steps=self.steps._replace(visitor=visitor))

    def until(self, time: int) -> Self:
        return self.only((self.began < time) & (self.steps.time <= time))

    @cached_property
    def first(self) -> Ints:
        """For each step, the index of its visit's first step."""
        begins = np.diff(self.steps.visit, prepend=-1) != 0
        first: Ints = np.flatnonzero(begins)[begins.cumsum() - 1]
        return first

    @cached_property
    def began(self) -> Ints:
        return self.steps.time[self.first]

    @cached_property
    def new(self) -> Flags:
        """Whether the visit had not yet seen the step's page."""
        new = np.ones(len(self._repeat) + 1, bool)
        new[self._repeat] = False
        return new[:-1]

    @cached_property
    def targets(self) -> Ints:
        """The steps to predict: those to a new page, except the first of a visit."""
        return np.flatnonzero(self.new & (self.first != np.arange(len(self.first))))

    @cached_property
    def before(self) -> Ints:
        """For each step, `Queries.recent` just before it was taken."""
        count = len(self.first)
        before, filled = np.full((count, RECENT), UNKNOWN, np.int32), np.zeros(count, np.int8)
        step = np.arange(count)
        for distance in range(1, LOOK_BACK + 1):
            step = step[(step - distance >= self.first[step]) & (filled[step] < RECENT)]
            latest = step[self._repeat[step - distance] >= step]
            before[latest, filled[latest]] = self.steps.page[latest - distance]
            filled[latest] += 1
        return before

    @cached_property
    def known(self) -> Flags:
        """The pages that a snapshot of this past could name. The last entry is for UNKNOWN."""
        known = np.append(self.pages.public, False)
        known[self.steps.page] = True
        return known

    def faded(self, half_life: float) -> Floats:
        """Each step's weight, halved for each `half_life` share of all steps that is newer."""
        faded: Floats = self.steps.weight * np.exp2(-self._age / half_life)
        return faded

    def traversals(self) -> Moves:
        steps = self.steps
        kept = steps.source != UNKNOWN
        return Moves(steps.person[kept], steps.source[kept], steps.page[kept], steps.weight[kept])

    def targets_between(self, start: int, end: int | None = None) -> Ints:
        """The targets in the visits that began between two times."""
        began = self.began[self.targets]
        return self.targets[(began >= start) & (True if end is None else began < end)]

    def time_at(self, share: float) -> int:
        """The time by which this share of the visits had begun."""
        starts = np.sort(self.steps.time[np.unique(self.first)])
        return int(starts[int(len(starts) * share)])

    def moves(self, taken: Ints, context: Ints) -> Moves:
        """The steps with these indices, as moves from a context each."""
        return Moves(self.steps.person[taken], context, self.steps.page[taken], self.steps.weight[taken])

    def queries(self, targets: Ints, known: Flags, named: Flags) -> Queries:
        """The queries for these targets, for models that know the pages `known`. Only `named` ones have a visitor."""
        firsts, recent = self._firsts, self.before[targets]
        start = firsts.searchsorted(self.first[targets])
        length = firsts.searchsorted(targets) - start
        query = np.arange(len(targets)).repeat(length)
        seen = self.steps.page[firsts[np.arange(len(query)) + (start - length.cumsum() + length)[query]]]
        return Queries(
            np.where(known[recent], recent, UNKNOWN).astype(np.int64),
            length,
            np.where(named, self.steps.visitor[targets], np.uint64(ANONYMOUS)),
            pair_keys(query, seen),
        )

    @cached_property
    def _firsts(self) -> Ints:
        return np.flatnonzero(self.new)

    @cached_property
    def _repeat(self) -> Ints:
        """The next step of the visit to the same page, or else the number of steps."""
        keys = pair_keys(self.steps.visit, self.steps.page)
        order = keys.argsort(kind="stable")
        same = keys[order[1:]] == keys[order[:-1]]
        repeat = np.full(len(keys), len(keys))
        repeat[order[:-1][same]] = order[1:][same]
        return repeat

    @cached_property
    def _age(self) -> Floats:
        # In steps, not in days, so that a quiet site and a busy one both have enough that is recent.
        time = self.steps.time
        return 1 - np.sort(time).searchsorted(time, "right") / max(len(time), 1)
