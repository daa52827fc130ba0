"""The ranker's input: a batch of visits so far."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from recommender.arrays import Ints

RECENT = 8  # distinct pages
LOOK_BACK = 24  # the steps searched for them
UNKNOWN = -1  # a page that the models do not know, or no page at all
ANONYMOUS = 0


class Queries(NamedTuple):
    """A batch of visits so far. A page counts only at its latest view, since the proxy keeps no more than that."""

    recent: Ints  # queries x RECENT, the current page first
    length: Ints  # the number of distinct pages
    visitor: Ints  # a pseudonym, or ANONYMOUS
    seen: Ints  # `pair_keys` of each query's number and each page of its trail

    @classmethod
    def one(cls, trail: Sequence[int | str], visitor: int | None) -> Self:
        """A batch of one. `trail` ends with the current page, and gives a page that has no number as its URL."""
        steps = [page for page, _ in groupby(trail)]
        latest = list(dict.fromkeys(reversed(steps[-LOOK_BACK:])))[:RECENT]
        recent = [page if isinstance(page, int) else UNKNOWN for page in latest] + [UNKNOWN] * (RECENT - len(latest))
        distinct = set(steps)
        return cls(
            np.array([recent]),
            np.array([len(distinct)]),
            np.array([visitor or ANONYMOUS], np.uint64),
            np.array([page for page in distinct if isinstance(page, int)], np.int64),
        )


def pair_keys(query: Ints, page: Ints) -> Ints:
    keys: Ints = query.astype(np.int64, copy=False) << 32 | page
    return keys
