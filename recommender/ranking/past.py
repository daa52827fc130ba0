"""The steps that signals are fitted to, and that training examples are made from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from recommender.arrays import Flags, Floats, Ints, Rows, among
from recommender.catalog.page_index import PageIndex
from recommender.content.model import Content, PageKind
from recommender.models import interest
from recommender.models.markov import Moves
from recommender.ranking.queries import ANONYMOUS, RECENT, UNKNOWN, pair_keys

LOOK_BACK = 24  # the steps that are searched for a step's recent pages
AHEAD = 5  # the new pages after a step that a suggestion there could have led to


class Steps(NamedTuple):
    """Trails, laid end to end, and each person's in order."""

    visitor: Ints
    person: Ints
    visit: Ints
    time: Ints
    page: Ints
    source: Ints  # where its traversal began, or UNKNOWN if it is none
    weight: Floats
    stay: Floats  # from 0 for a glance to 1 for a page that was read
    interest: Floats


@dataclass(frozen=True)
class Past:
    """A site's history as arrays, with the statistics that several signals share."""

    steps: Steps
    pages: PageIndex
    links: Rows
    content: Content
    groups: Ints  # each person's index in `patterns.GROUPS`

    @property
    def size(self) -> int:
        return len(self.pages.urls)

    def naming_only(self, visitors: Ints) -> Self:
        """Return the same steps with every other pseudonym made ANONYMOUS."""
        visitor = np.where(np.isin(self.steps.visitor, visitors), self.steps.visitor, np.uint64(ANONYMOUS))
        return replace(self, steps=self.steps._replace(visitor=visitor))

    def until(self, time: int) -> Self:
        kept = (self.began < time) & (self.steps.time <= time)
        return replace(self, steps=Steps._make(column[kept] for column in self.steps))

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

    @cached_property
    def readable(self) -> Flags:
        """The pages that a list is for: public content."""
        readable: Flags = self.pages.public & (self.content.kinds == PageKind.CONTENT)
        return readable

    @cached_property
    def wanted(self) -> Flags:
        """The readable pages that the menu does not offer anyway."""
        return self.readable & ~self.content.in_menu

    @cached_property
    def worth(self) -> Floats:
        """How far each step was worth a suggestion: it led to a wanted page, and the visitor stayed."""
        worth: Floats = self.steps.weight * self.steps.stay * self.wanted[self.steps.page]
        return worth

    @cached_property
    def readings(self) -> tuple[Ints, Ints, Floats, Ints]:
        """Each person's pages that have worth: the person, the page, its highest worth and its latest time."""
        person, page, worth, time, _ = self.ratings(self.worth)
        kept = worth > 0
        return person[kept], page[kept], worth[kept], time[kept]

    @cached_property
    def menu_clicks(self) -> Ints:
        """The number of steps up to each that went to the menu or to furniture. A visitor starts afresh there."""
        is_menu = self.content.in_menu | (self.content.kinds == PageKind.FURNITURE)
        return is_menu[self.steps.page].cumsum(dtype=np.int32)

    @cached_property
    def is_onward(self) -> Flags:
        """Whether each step came after content in its visit, with no click on the menu since."""
        step = np.arange(len(self.first))
        read = np.maximum.accumulate(np.where(self.content.kinds[self.steps.page] == PageKind.CONTENT, step, -1))
        read = np.append(-1, read)[:-1]
        onward: Flags = (read >= self.first) & (self.menu_clicks[read] == self.menu_clicks)
        return onward

    @cached_property
    def is_linked(self) -> Flags:
        """Whether each step's page is among the links of the page that it came from."""
        return self.has_link(self.steps.source, self.steps.page)

    def has_link(self, source: Ints, target: Ints) -> Flags:
        return among(pair_keys(source, target), self._link_keys)

    def ratings(self, values: Floats) -> interest.Ratings:
        """Rate each person's pages by the highest of their steps' `values`."""
        return interest.ratings(self.steps.person, self.steps.page, values, self.steps.time, self.steps.weight)

    def audience(self, weight: Floats) -> Floats:
        """Count each page's visitors, each by the highest `weight` of their steps. The last entry is for UNKNOWN."""
        pages, pair = self._pairs
        once = np.zeros(len(pages))
        np.maximum.at(once, pair, weight.astype(float, copy=False))
        return np.bincount(pages, once, self.size + 1).astype(float)

    def faded(self, half_life: float) -> Floats:
        """Each step's weight, halved for each `half_life` share of all steps that is newer."""
        faded: Floats = self.steps.weight * np.exp2(-self._age / half_life)
        return faded

    def traversals(self) -> Moves:
        taken = np.flatnonzero(self.steps.source != UNKNOWN)
        return self.moves(taken, self.steps.source[taken])

    def time_at(self, share: float) -> int:
        """The time by which this share of the visits had begun."""
        starts = np.sort(self.steps.time[np.unique(self.first)])
        return int(starts[int(len(starts) * share)])

    def moves(self, taken: Ints, context: Ints) -> Moves:
        """The steps with these indices, as moves from a context each."""
        return Moves(self.steps.person[taken], context, self.steps.page[taken], self.steps.weight[taken])

    @cached_property
    def _link_keys(self) -> Ints:
        source, target, _ = self.links.gather(np.arange(self.size))
        return np.sort(pair_keys(source, target))

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        """The page of each distinct pair of a person and a page, and each step's pair."""
        keys, pair = np.unique(pair_keys(self.steps.person, self.steps.page), return_inverse=True)
        return keys & 0xFFFFFFFF, pair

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
