"""Candidate generation and features, for both training and serving."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from recommender.arrays import Flags, Floats, Ints
from recommender.ranking.queries import UNKNOWN, Queries, pair_keys
from recommender.ranking.signal import Signal
from recommender.ranking.tables import FAINT

SHORTLIST = 64


class Shortlists(NamedTuple):
    pages: Ints  # queries x SHORTLIST, by falling votes and padded with UNKNOWN
    features: Floats  # queries x SHORTLIST x features of a page
    query_features: Floats  # queries x features of a query
    others: Ints  # the pages that had votes but no place, by query and then by falling votes


def shortlists(signals: Sequence[Signal], queries: Queries) -> Shortlists:
    count = len(queries.recent)
    firsts, weights = _columns(tuple(map(type, signals)))
    cast = [(first, votes) for first, signal in zip(firsts, signals, strict=False) for votes in signal.votes(queries)]
    query = np.concatenate([votes.query for _, votes in cast])
    column = np.concatenate([votes.column + first for first, votes in cast])
    value = np.concatenate([votes.value for _, votes in cast])
    pairs, pair = np.unique(pair_keys(query, np.concatenate([votes.page for _, votes in cast])), return_inverse=True)

    support = np.bincount(pair, value * weights[column], len(pairs))
    unseen = np.flatnonzero(_absent(pairs, queries.seen))
    # One sort orders by query and then by support: the bits of a positive float rise with it.
    ranked = unseen[
        (pairs[unseen] >> 32 << 32 | ~support[unseen].astype(np.float32).view(np.uint32)).argsort(kind="stable")
    ]
    owner = pairs[ranked] >> 32
    place = np.arange(len(ranked)) - owner.searchsorted(np.arange(count))[owner]
    listed = place < SHORTLIST
    chosen, slots = ranked[listed], (owner * SHORTLIST + place)[listed]
    pages = np.full((count, SHORTLIST), UNKNOWN)
    pages.flat[slots] = pairs[chosen] & 0xFFFFFFFF

    spare = count * SHORTLIST  # the slot that takes the votes for all other pages
    slot = np.full(len(pairs), spare)
    slot[chosen] = slots
    sums = np.bincount(slot[pair] * len(weights) + column, value, (spare + 1) * len(weights))[: -len(weights)]
    tally: Floats = sums.astype(np.float32).reshape(count, SHORTLIST, -1)
    # A column's total tells how much it knows, and its total over unseen pages how much of that is left.
    given = np.bincount(query * len(weights) + column, value, count * len(weights)).reshape(count, -1)
    left: Floats = tally.sum(axis=1)

    measures = [measure for signal in signals for measure in signal.measures(queries, pages)]
    of_pages = [np.log1p(tally / FAINT), np.sqrt(tally / (left[:, None] + 0.05))]
    of_pages += [measure for measure in measures if measure.shape[1] > 1]
    of_queries = [np.sqrt(given), np.sqrt(left), *(measure[:, 0] for measure in measures if measure.shape[1] == 1)]
    return Shortlists(
        pages,
        np.concatenate(of_pages, axis=2, dtype=np.float32),
        np.concatenate(of_queries, axis=1, dtype=np.float32),
        pairs[ranked[~listed]] & 0xFFFFFFFF,
    )


@cache
def _columns(kinds: tuple[type[Signal], ...]) -> tuple[list[int], Floats]:
    """Each signal's first column, and each column's weight in the shortlist."""
    weights = np.array([weight for kind in kinds for weight in kind.VOTES.values()], np.float32)
    return list(accumulate((len(kind.VOTES) for kind in kinds), initial=0)), weights


def _absent(ordered: Ints, others: Ints) -> Flags:
    absent = np.ones(len(ordered), bool)
    found = ordered.searchsorted(others)
    absent[found[ordered.searchsorted(others, "right") > found]] = False
    return absent
