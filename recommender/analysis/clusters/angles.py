"""Turns trails into vectors over their sub-paths, so that the cosine of a path angle is a dot product."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from recommender.analysis.source import NO_LINK, TrailSet
from recommender.arrays import Flags, Floats, Ints, highest

MIN_SECONDS, MAX_SECONDS = 0.5, 600.0  # a glance still counts, and a forgotten tab is not the whole visit


class Paths(NamedTuple):
    """The trails' unit vectors. Sub-paths that only one trail has are then dropped, as they change no dot product."""

    vectors: sparse.csr_array  # a row for each trail and a column for each sub-path
    ends: Ints  # for each sub-path, a step where it ends
    hops: Ints  # for each sub-path, its number of links
    links: Ints  # for each step, its link where that is one of several between the same two pages, or NO_LINK

    @classmethod
    def of(cls, trails: TrailSet, max_hops: int) -> Self:
        owners = trails.owners
        place = np.arange(len(owners)) - trails.starts[owners]
        seconds = viewing_times(trails)
        links = _distinguishing_links(trails, place > 0)
        # Where a step leads, and by which link. Where it comes from is in the sub-path that it extends.
        arrivals, arrival = np.unique_inverse(trails.states.astype(np.int64) * (links.max() + 2) + links + 1)

        ends, key, weight = np.arange(len(owners)), trails.states.astype(np.int64), seconds
        blocks, examples, hops = [], [], []
        for hop in range(max_hops + 1):
            _, firsts, column = np.unique(key, return_index=True, return_inverse=True)
            entries = weight, (owners[ends], column.astype(np.int32))
            blocks.append(sparse.csr_array(entries, shape=(len(trails), len(firsts))))
            examples.append(ends[firsts])
            hops.append(np.full(len(firsts), hop))
            goes_on = ends + 1 < trails.starts[owners[ends] + 1]
            ends = ends[goes_on] + 1
            key = column[goes_on] * len(arrivals) + arrival[ends]
            # A link's time is the viewing time of the page that it leads to.
            weight = seconds[ends] + (weight[goes_on] if hop else 0)
        vectors = sparse.hstack(blocks, format="csr")
        vectors.data /= np.sqrt(vectors.power(2).sum(axis=1)).repeat(np.diff(vectors.indptr))
        shared = np.flatnonzero(np.bincount(vectors.indices) > 1)
        return cls(vectors[:, shared], np.concatenate(examples)[shared], np.concatenate(hops)[shared], links)


def viewing_times(trails: TrailSet) -> Floats:
    """Return each step's viewing time. An unknown one is its page's median, else the site's, else 1."""
    if trails.seconds is None or np.isnan(trails.seconds).all():
        return np.ones(len(trails.states))
    seconds = trails.seconds.astype(float).clip(MIN_SECONDS, MAX_SECONDS)
    known = ~np.isnan(seconds)
    states, times = trails.states[known], seconds[known]
    counts = np.bincount(states, minlength=len(trails.names))
    middles = (counts.cumsum() - counts + counts // 2)[counts > 0]
    usual = np.full(len(counts), np.median(times))
    usual[counts > 0] = times[np.lexsort((times, states))][middles]
    return np.where(known, seconds, usual[trails.states])


def _distinguishing_links(trails: TrailSet, follows: Flags) -> Ints:
    """Return each step's link where several join the same two pages, and NO_LINK elsewhere.

    An unknown link is taken for the commonest one, so that imported and tracked trails can match.
    """
    distinguishing = np.full(len(trails.states), NO_LINK)
    if trails.links is None or not (known := follows & (trails.links != NO_LINK)).any():
        return distinguishing
    span = int(trails.links.max()) + 1
    pairs, pair = np.unique_inverse(np.roll(trails.states, 1).astype(np.int64) * len(trails.names) + trails.states)
    ways, counts = np.unique_counts(pair[known] * span + trails.links[known])
    usual = np.full(len(pairs), NO_LINK)
    commonest = ways[highest(ways // span, counts, 1)]
    usual[commonest // span] = commonest % span
    several = follows & (np.bincount(ways // span, minlength=len(pairs)) > 1)[pair]
    distinguishing[several] = np.where(known, trails.links, usual[pair])[several]
    return distinguishing
