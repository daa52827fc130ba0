"""The `for-you` section: pages that a remembered visitor has never seen and is likely to enjoy."""

from typing import NamedTuple

import numpy as np

from recommender.arrays import Flags, Ints
from recommender.models import pearson
from recommender.models.interest import POSITIVE
from recommender.sections.next import Choice
from recommender.snapshot import Snapshot

PREDICTIONS_LIMIT = 50


class Prospects(NamedTuple):
    """Public pages that the visitor had not seen when the snapshot was made, best first."""

    predicted: list[Choice]
    overall: list[int]  # of highest interest on the site, for when nothing is predicted


def prospects(snapshot: Snapshot, visitor: int) -> Prospects:
    row = int(snapshot.visitors.searchsorted(np.uint64(visitor)))
    if row == len(snapshot.visitors) or snapshot.visitors[row] != visitor:
        return Prospects([], snapshot.interesting.tolist())
    seen = snapshot.seen.row(row).pages
    pages, interest, enjoyed = pearson.predict(snapshot.pearson, int(snapshot.people[row]))
    positive = interest > POSITIVE
    good = np.flatnonzero(positive & snapshot.pages.public[pages] & ~_among(pages, seen))
    best = good[np.argsort(-interest[good], kind="stable")[:PREDICTIONS_LIMIT]]
    predicted = [
        Choice(page, "reason_enjoyed" if liked else "reason_predicted")
        for page, liked in zip(pages[best].tolist(), enjoyed[best].tolist(), strict=True)
    ]
    overall = snapshot.interesting
    return Prospects(predicted, overall[~_among(overall, seen) & ~_among(overall, pages[~positive])].tolist())


def _among(pages: Ints, ordered: Ints) -> Flags:
    return ordered.searchsorted(pages, "right") > ordered.searchsorted(pages, "left")
