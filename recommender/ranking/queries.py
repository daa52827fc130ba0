"""The ranker's input: a visit so far, or all that a visitor has read."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.models.interest import NEUTRAL

RECENT = 8  # the pages whose order matters
VISIT_PAGES, HISTORY_PAGES = 16, 100  # the latest pages that a query holds
UNKNOWN = -1  # a page that the models do not know, or no page at all
ANONYMOUS = 0
NO_GROUP = -1
# The ways to weigh a query's pages: the first alone, the next few, and all. Each counts by the interest that it held.
PROFILES = ("current", "recent", "whole")
DISLIKED = 0.35  # an interest that only a short view gives
_DECAY = np.where(np.arange(HISTORY_PAGES) < RECENT, 0.7 ** (np.arange(HISTORY_PAGES) - 1.0), 0).astype(np.float32)
_INTEREST_GAIN, _LEAST_WEIGHT = 3.0, 0.1


class Query(NamedTuple):
    pages: Sequence[int]  # distinct, the latest first
    seen: Collection[int]  # every known page, which is never a candidate
    length: int  # the number of distinct pages
    visitor: int = ANONYMOUS  # a pseudonym
    time: float = np.inf  # in seconds since 1970, for a moment in the past
    # Only a history has these.
    interest: Sequence[float] = ()  # in each of `pages`, or NaN
    group: int = NO_GROUP  # an index in `patterns.GROUPS`

    @classmethod
    def of_visit(cls, trail: Sequence[int | str], visitor: int | None = None) -> Self:
        """`trail` ends with the current page, and gives a page that has no number as its URL."""
        latest = list(dict.fromkeys(reversed(trail)))
        pages = [page if isinstance(page, int) else UNKNOWN for page in latest[:VISIT_PAGES]]
        return cls(pages, [page for page in latest if isinstance(page, int)], len(latest), visitor or ANONYMOUS)


class Queries:
    """A batch of queries as arrays, with a row for each."""

    def __init__(self, queries: Sequence[Query]) -> None:
        self.each = queries
        self.pages = np.full((len(queries), max(RECENT, *(len(query.pages) for query in queries))), UNKNOWN)
        self.interest = np.full(self.pages.shape, np.nan, np.float32)
        for row, query in enumerate(queries):
            self.pages[row, : len(query.pages)], self.interest[row, : len(query.interest)] = query.pages, query.interest
        self._memo: dict[str, Any] = {}
        self.recent = self.pages[:, :RECENT]
        self.length = np.array([query.length for query in queries])
        self.visitor = np.array([query.visitor for query in queries], np.uint64)
        self.time = np.array([query.time for query in queries])
        self.is_history = np.array([query.group != NO_GROUP for query in queries])
        owner = np.arange(len(queries)).repeat([len(query.seen) for query in queries])
        self.seen = owner, np.fromiter(chain.from_iterable(query.seen for query in queries), np.intp)

    def __len__(self) -> int:
        return len(self.each)

    def memo[T](self, make: Callable[[Self], T]) -> T:
        """Return `make(self)`, which is computed once for a batch."""
        if (key := make.__qualname__) not in self._memo:
            self._memo[key] = make(self)
        found: T = self._memo[key]
        return found

    @property
    def here(self) -> int:
        """The page that is open, for a batch of one. A history has none."""
        return UNKNOWN if self.is_history[0] else int(self.pages[0, 0])

    @cached_property
    def profiles(self) -> Floats:
        """The weight of each page, as queries x PROFILES x places."""
        known = self.pages != UNKNOWN
        weights = np.zeros((len(self), len(PROFILES), known.shape[1]), np.float32)
        weights[:, 0, 0], weights[:, 1, 1:] = 1, _DECAY[1 : known.shape[1]]
        liking = np.where(np.isnan(self.interest), 1, 1 + _INTEREST_GAIN * (self.interest - NEUTRAL))
        liking = np.maximum(liking, _LEAST_WEIGHT) * known
        weights[:, 2] = 1 / np.maximum(liking.sum(axis=1, keepdims=True), 1)
        weights *= liking[:, None]
        return weights

    @cached_property
    def causes(self) -> tuple[Ints, Floats]:
        """The pages that a reason may name, for a batch of one, and their weights."""
        kept = (self.pages[0] != UNKNOWN) & ~(self.interest[0] < DISLIKED)
        return self.pages[0, kept], self.profiles[0].sum(axis=0)[kept]

    @cached_property
    def weighted_pages(self) -> tuple[Ints, Ints, Ints, Floats]:
        """The entries of `profiles` that are not 0: the query, the profile, the page and its weight."""
        query, profile, place = self.profiles.nonzero()
        return query, profile, self.pages[query, place], self.profiles[query, profile, place]


def pair_keys(query: Ints, page: Ints) -> Ints:
    keys: Ints = query.astype(np.int64, copy=False) << 32 | page
    return keys
