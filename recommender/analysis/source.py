"""`TrailSet`, the input of every analysis."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from recommender.arrays import Flags, Floats, Ints

if TYPE_CHECKING:
    import polars as pl

type Progress = Callable[[str], None]  # is called with the name of each stage

NO_LINK = -1


@dataclass(frozen=True, eq=False)
class TrailSet:
    """Trails in flat arrays. Trail `i` is `states[starts[i] : starts[i + 1]]`, and none is empty."""

    states: Ints  # numbers in `names`
    starts: Ints  # one more than there are trails
    names: list[str]  # of pages or topics; each occurs in some trail
    links: Ints | None = None  # for each step, the number in `link_ids` of the link that led to it, or NO_LINK
    seconds: Floats | None = None  # for each step, its viewing time, or NaN
    features: "pl.DataFrame | None" = None  # a row for each trail
    unit: str = "page"  # what a state is, for sentences: "page" or "topic"
    link_ids: Sequence[str] = ()
    visitors: Ints | None = None  # for each trail, a number for who walked it
    days: Ints | None = None  # for each trail, the day on which it began, as a number

    @classmethod
    def of(cls, trails: Iterable[Sequence[Hashable]], features: "pl.DataFrame | None" = None) -> Self:
        """Make trails from lists of page names or numbers. Repeats are kept, and empty trails are left out."""
        trails = list(trails)
        lengths = np.fromiter(map(len, trails), np.int64, len(trails))
        states, names = numbered(chain.from_iterable(trails))
        if features is not None:
            features = features.filter(lengths > 0)
        starts = np.cumulative_sum(lengths[lengths > 0], include_initial=True)
        return cls(states, starts, [str(name) for name in names], features=features)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[str]]:
        """Yield each trail as a list of names."""
        named = [self.names[state] for state in self.states.tolist()]
        return (named[start:end] for start, end in pairwise(self.starts.tolist()))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def owners(self) -> Ints:
        """For each step, the number of its trail."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def take(self, chosen: Flags | Ints) -> Self:
        """Select trails by mask or by index. States that none of them has are dropped, and the rest renumbered."""
        numbers = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        lengths = self.lengths[numbers]
        starts = np.cumulative_sum(lengths, include_initial=True)
        steps = (self.starts[numbers] - starts[:-1]).repeat(lengths)
        steps += np.arange(len(steps))
        states = self.states[steps]
        used = np.zeros(len(self.names), bool)
        used[states] = True
        return replace(
            self,
            states=states if used.all() else (used.cumsum(dtype=np.int32) - 1)[states],
            starts=starts,
            names=[name for name, is_used in zip(self.names, used.tolist(), strict=True) if is_used],
            links=None if self.links is None else self.links[steps],
            seconds=None if self.seconds is None else self.seconds[steps],
            features=None if self.features is None else self.features[numbers],
            visitors=None if self.visitors is None else self.visitors[numbers],
            days=None if self.days is None else self.days[numbers],
        )

    def at_least(self, length: int) -> Self:
        """Select the trails of `length` steps or more."""
        long_enough = self.lengths >= length
        return self if long_enough.all() else self.take(long_enough)

    def renamed(self, names: Sequence[str]) -> Self:
        """Give each state a new name. States that get the same name are merged."""
        numbers, distinct = numbered(names)
        return replace(self, states=numbers[self.states], names=distinct)


def numbered[T](values: Iterable[T]) -> tuple[Ints, list[T]]:
    """Encode values as numbers. Return those, and the distinct values in the order that they first occur."""
    numbers: dict[T, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.int32), list(numbers)
