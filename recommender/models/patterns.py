"""The four navigational patterns of Holub and Bieliková (2010), and the groups of visitors that they define."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Ints


class PatternCounts(NamedTuple):
    path: int = 0
    ring: int = 0
    loop: int = 0
    spike: int = 0


GROUPS = (*PatternCounts._fields, "none")


def of_trail(trail: Sequence[Hashable], path_min_pages: int) -> PatternCounts:
    """Count the patterns of one trail, whose reloads are already collapsed."""
    stack = list(trail[:1])  # what Back would return through
    stacked, seen = set(stack), set(stack)
    rings = loops = spikes = forward_steps = 0
    going_back = False
    for page in trail[1:]:
        is_back = len(stack) > 1 and page == stack[-2]
        forward_steps = 0 if page in seen else forward_steps + 1
        if is_back:
            spikes += not going_back
        elif page == trail[0]:
            rings += 1
        elif page in seen:
            loops += 1
        going_back = is_back
        if page in stacked:
            while stack[-1] != page:
                stacked.remove(stack.pop())
        else:
            stack.append(page)
            stacked.add(page)
            seen.add(page)
    return PatternCounts(int(forward_steps + 1 >= path_min_pages), rings, loops, spikes)


def of_visits(visit: Ints, page: Ints, path_min_pages: int) -> Ints:
    """A row of counts for each visit, given the steps of trails that are numbered from 0 and lie end to end."""
    lengths = np.bincount(visit)
    counts = np.zeros((len(lengths), len(PatternCounts._fields)), np.int32)
    # Most visits never return to a page, and can only be a path.
    counts[:, 0] = lengths >= max(path_min_pages, 2)
    steps = np.sort(visit.astype(np.int64) << 32 | page)
    bounds, pages = [0, *lengths.cumsum().tolist()], page.tolist()
    for number in np.unique(steps[1:][steps[1:] == steps[:-1]] >> 32).tolist():
        counts[number] = of_trail(pages[bounds[number] : bounds[number + 1]], path_min_pages)
    return counts


def groups(visitor: Ints, counts: Ints) -> Ints:
    """Each visitor's index in GROUPS, given the visitor and the counts of each visit."""
    totals = np.column_stack([np.bincount(visitor, column) for column in counts.T])
    is_highest = totals == totals.max(axis=1, keepdims=True)
    group: Ints = np.where(is_highest.sum(axis=1) == 1, totals.argmax(axis=1), GROUPS.index("none"))
    return group.astype(np.int8)
