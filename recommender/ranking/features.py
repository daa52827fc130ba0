"""Candidate generation and features, for both training and serving."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from recommender.arrays import Flags, Floats, Ints, numbered
from recommender.ranking.queries import UNKNOWN, Queries
from recommender.ranking.signal import Signal
from recommender.ranking.tables import CHANCE_FLOOR


class Shortlists(NamedTuple):
    pages: Ints  # queries x places, by falling votes and padded with UNKNOWN
    features: Floats  # queries x places x features of a page
    query_features: Floats  # queries x features of a query
    others: Ints  # the pages that had votes but no place, by query and then by falling votes


class FeatureLayout(NamedTuple):
    """The names and positions of some signals' vote columns and features."""

    first_columns: list[int]
    vote_weights: Floats
    page_features: list[str]
    query_features: list[str]
    is_owner: Flags  # signals x page features


@cache
def layout(kinds: tuple[type[Signal], ...]) -> FeatureLayout:
    def named(field: str, suffix: str = "") -> dict[str, int]:
        return {
            f"{kind.__name__}: {name}{suffix}": at for at, kind in enumerate(kinds) for name in getattr(kind, field)
        }

    of_pages = named("VOTES") | named("VOTES", ", share") | named("PAGE_FEATURES")
    return FeatureLayout(
        list(accumulate((len(kind.VOTES) for kind in kinds), initial=0)),
        np.array([weight for kind in kinds for weight in kind.VOTES.values()], np.float32),
        list(of_pages),
        [*named("VOTES", ", total"), *named("VOTES", ", shortlisted"), *named("QUERY_FEATURES")],
        np.arange(len(kinds))[:, None] == list(of_pages.values()),
    )


def shortlists(signals: Sequence[Signal], queries: Queries, size: int, eligible: Flags | None = None) -> Shortlists:
    """Find each query's candidates among the unseen pages that are `eligible`, and describe the best `size`."""
    count, (firsts, weights, *_) = len(queries), layout(tuple(map(type, signals)))
    all_votes = [
        (first, votes) for first, signal in zip(firsts, signals, strict=False) for votes in signal.votes(queries)
    ]
    query = np.concatenate([votes.query for _, votes in all_votes])
    column = np.concatenate([votes.column + first for first, votes in all_votes])
    value = np.concatenate([votes.value for _, votes in all_votes])
    page = np.concatenate([votes.page for _, votes in all_votes], dtype=np.intp)
    # The seen pages are numbered with the rest, which then tells where they are.
    seen_by, seen = queries.seen
    limit = int(max(page.max(initial=0), seen.max(initial=0))) + 1
    pairs, pair = numbered(np.concatenate((query * limit + page, seen_by * limit + seen)), count * limit)
    owner, candidate = np.divmod(pairs, limit)
    pair, seen_pair = pair[: len(page)], pair[len(page) :]
    support = np.bincount(pair, value * weights[column], len(pairs)).astype(np.float32)
    support[seen_pair] = 0
    unseen = (support if eligible is None else support * eligible[candidate]).nonzero()[0]

    # One sort orders by query and then by support: the bits of a positive float rise with it.
    ranked = unseen[(owner[unseen] << 32 | ~support[unseen].view(np.uint32)).argsort(kind="stable")]
    owner = owner[ranked]
    place = np.arange(len(ranked)) - owner.searchsorted(np.arange(count))[owner]
    listed = place < size
    chosen, slots = ranked[listed], (owner * size + place)[listed]
    pages = np.full((count, size), UNKNOWN)
    pages.flat[slots] = candidate[chosen]

    spare = count * size  # the slot that takes the votes for all other pages
    slot = np.full(len(pairs), spare)
    slot[chosen] = slots
    sums = np.bincount(slot[pair] * len(weights) + column, value, (spare + 1) * len(weights))[: -len(weights)]
    tally: Floats = sums.astype(np.float32).reshape(count, size, -1)
    # Each column's total vote is a feature too, and so is the part of it that the shortlist got.
    total_votes = np.bincount(query * len(weights) + column, value, count * len(weights)).reshape(count, -1)
    listed_votes: Floats = tally.sum(axis=1)

    of_pages = [np.log1p(tally / CHANCE_FLOOR), np.sqrt(tally / (listed_votes[:, None] + 0.05))]
    of_pages += [part for signal in signals for part in signal.page_features(queries, pages)]
    of_queries = [
        np.sqrt(total_votes),
        np.sqrt(listed_votes),
        *(part for one in signals for part in one.query_features(queries)),
    ]
    return Shortlists(
        pages,
        np.concatenate(of_pages, axis=2, dtype=np.float32),
        np.concatenate(of_queries, axis=1, dtype=np.float32),
        candidate[ranked[~listed]],
    )
