"""The `next` section: a ranking of pages, and apart from it the strongest true reason for each."""

from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from recommender.arrays import NOTHING, Vector
from recommender.models import markov
from recommender.ranking import fallback
from recommender.ranking.blend import chances, mixed
from recommender.ranking.features import shortlists
from recommender.ranking.queries import Queries
from recommender.snapshot import Snapshot

SEVERAL = 2.0  # a count that no single visitor can reach
OFTEN_SHARE = 0.05


class Choice(NamedTuple):
    page: int
    reason: str  # a name in reasons.LABELS
    named: int | None = None  # the public page that the reason names


def links_of(snapshot: Snapshot, own_number: int | None) -> Vector:
    """A page's links. An alias that has none, such as a redirect, shows those of the page it stands for."""
    if own_number is None:
        return NOTHING
    links = snapshot.links.row(own_number)
    return links if len(links.pages) else snapshot.links.row(snapshot.pages.merged[own_number])


def scores(snapshot: Snapshot, trail: Sequence[int | str], links: Vector, visitor: int | None) -> Vector:
    """The scores of pages, public or not, that are not in the trail. A page without a number is given as its URL."""
    network, trust = snapshot.blend.training.network, snapshot.blend.training.trust
    if network is None:
        return fallback_scores(snapshot, trail, links)
    learned = chances(network, shortlists(snapshot.blend.signals, Queries.one(trail, visitor)))
    return learned if trust == 1 else mixed(learned, fallback_scores(snapshot, trail, links), trust)


def fallback_scores(snapshot: Snapshot, trail: Sequence[int | str], links: Vector) -> Vector:
    seen = np.array([page for page in trail if isinstance(page, int)], int)
    return fallback.scores(snapshot.traversals, recent(trail), links).without(seen)


def recent(trail: Sequence[int | str]) -> list[int | None]:
    """The last few pages, reloads collapsed. None is a page that the snapshot does not know."""
    steps = [page for page, _ in islice(groupby(reversed(trail)), markov.HISTORY)]
    return [page if isinstance(page, int) else None for page in reversed(steps)]


def explain(
    snapshot: Snapshot, pages: Sequence[int], current: int | None, links: Vector, earlier: Sequence[int]
) -> list[Choice]:
    """Give reasons from what was counted, whatever ranked the pages. A reason may name a page in `earlier`."""
    opened = _row(snapshot.traversals, current)
    reached = _row(snapshot.arrivals, current)
    often = SEVERAL if current is None else max(SEVERAL, OFTEN_SHARE * float(snapshot.traversals.totals[current]))
    linked = set(links.pages.tolist())

    def choice(page: int) -> Choice:
        if opened.get(page, 0) >= often:
            return Choice(page, "reason_often_next")
        if reached.get(page, 0) >= SEVERAL:
            return Choice(page, "reason_destination")
        if page in linked:
            return Choice(page, "reason_linked")
        if page in opened:
            return Choice(page, "reason_opened_next")
        for before in reversed(earlier):
            if snapshot.pages.public[before] and _row(snapshot.arrivals, before).get(page, 0) >= SEVERAL:
                return Choice(page, "reason_after", before)
        return Choice(page, "reason_ahead")

    return [choice(page) for page in pages]


def _row(counts: markov.Counts, page: int | None) -> dict[int, float]:
    return {} if page is None else counts.rows.row(page).as_dict()
