"""The `for-you` section: pages that a remembered visitor has never seen and is likely to enjoy.

Two things speak for a page: that like-minded visitors enjoyed it, and that it shares a subject with the pages that
held this visitor. Without the second, a reader of research is offered whatever most people linger on.
"""

from collections.abc import Iterable
from itertools import islice
from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Flags, Ints, Vector, among
from recommender.content.model import PageKind
from recommender.models import popularity
from recommender.models.interest import NEUTRAL, POSITIVE
from recommender.sections.base import Choice, Evidence, Section
from recommender.sections.context import Context, SharedModels, Visit

PREDICTIONS_LIMIT = 50
HELD_LIMIT = 30  # of the pages that held a visitor, by their interest
OPENED = 0.05  # the weight of a page that was opened with no verdict; one that held the visitor has 0.1 to 0.5
FAINT = 0.25  # of the best score; a shorter list is better than one that strays
VETO = 0.5  # how much like-minded visitors must dislike a page of the right subject to rule it out
NEIGHBOURS = 0.5  # the most that like-minded visitors add to a page, where the best match of subject has 1


class ForYou(Section, frozen=True):
    ID: ClassVar = "for-you"
    LABELS: ClassVar = {
        "for-you": "For you",
        "reason_enjoyed": "Enjoyed by visitors like you",
        "reason_predicted": "Based on visitors like you",
        "reason_like_read": "Because you read {title}",
        "reason_interesting": "Read with interest on this site",
    }

    interesting: Ints  # the pages of highest interest on the site, for when nothing is predicted

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        return cls(popularity.most_interesting(evidence.ratings, _readable(evidence.models, slice(None))))

    def choose(self, context: Context, visit: Visit) -> Iterable[Choice]:
        if visit.visitor is None:
            return []
        row = context.models.readers.row_of(visit.visitor)
        prospects, overall = context.cached((self.ID, row), lambda: self._prospects(context.models, row))
        offered, some = visit.offered["next"], islice(visit.fresh(prospects), 2 * context.settings.suggestions)
        # What `next` has already comes last.
        own = sorted(some, key=lambda choice: choice.page in offered)
        return own or visit.fresh(Choice(page, "reason_interesting") for page in overall if page not in offered)

    def _prospects(self, models: SharedModels, row: int | None) -> tuple[list[Choice], list[int]]:
        """The predicted and the interesting pages that a visitor had not seen when the snapshot was made."""
        overall = self.interesting
        if row is None:
            return [], overall.tolist()
        seen = models.readers.seen.row(row)
        scores, choices = _by_subject(models, seen)
        pages, interest, enjoyed = models.readers.predict(row)
        for page, predicted, liked in zip(pages.tolist(), interest.tolist(), enjoyed.tolist(), strict=True):
            verdict = (predicted - NEUTRAL) / (1 - NEUTRAL)  # from -1 to 1
            if predicted > POSITIVE:
                scores[page] = scores.get(page, 0) + NEIGHBOURS * verdict
                choices.setdefault(page, Choice(page, "reason_enjoyed" if liked else "reason_predicted"))
            elif page in scores:
                scores[page] *= 1 + verdict / VETO
        found, values = np.fromiter(scores, int), np.fromiter(scores.values(), float)
        good = (values > 0) & _readable(models, found) & ~among(found, seen.pages)
        good &= values >= FAINT * values[good].max(initial=0)
        best = Vector(found[good], values[good]).best(PREDICTIONS_LIMIT).pages
        unwanted = among(overall, seen.pages) | among(overall, pages[interest <= POSITIVE])
        return [choices[page] for page in best.tolist()], overall[~unwanted].tolist()


def _readable(models: SharedModels, pages: Ints | slice) -> Flags:
    found: Flags = models.pages.public[pages] & (models.content.kinds[pages] == PageKind.CONTENT)
    return found


def _by_subject(models: SharedModels, seen: Vector) -> tuple[dict[int, float], dict[int, Choice]]:
    """Score the pages that are like those that held a visitor, from 0 to 1. Each names the one that counts most."""
    interest = np.nan_to_num(seen.values, nan=NEUTRAL)
    held = (interest >= NEUTRAL) & _readable(models, seen.pages)
    weights = Vector(seen.pages[held], np.maximum(interest[held] - NEUTRAL, OPENED)).best(HELD_LIMIT)
    scores: dict[int, float] = {}
    strongest: dict[int, tuple[float, int]] = {}
    for read, weight in weights.as_dict().items():
        pages, likeness = models.content.alike_to(read)
        # Cubed, since the end of a row is only faintly alike, and such pages would add up.
        for page, share in Vector(pages, weight * likeness**3).as_dict().items():
            scores[page] = scores.get(page, 0) + share
            strongest[page] = max(strongest.get(page, (0, 0)), (share, read))
    # A page or two that were only opened never count as much as one that held the visitor.
    top = max([4 * OPENED, *scores.values()])
    choices = {page: Choice(page, "reason_like_read", read) for page, (_, read) in strongest.items()}
    return {page: score / top for page, score in scores.items()}, choices
