"""The `next` section: a ranking of pages, and apart from it the strongest true reason for each."""

from collections.abc import Sequence
from typing import NamedTuple

from recommender.models import markov
from recommender.models.sparse import NOTHING, Vector, total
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


def scores(snapshot: Snapshot, recent: Sequence[int | None], links: Vector) -> Vector:
    """Markov link prediction, with the page's links in place of what it has not learned yet. Nothing is filtered."""
    current = recent[-1]
    doubt = 1 if current is None else markov.doubt(snapshot.traversals, current)
    return total(markov.predict(snapshot.traversals, recent), links.scaled(doubt))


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
