"""The `for-you` section: pages that a remembered visitor has never seen and is likely to enjoy."""

from collections.abc import Iterable
from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Ints, among
from recommender.models import popularity
from recommender.models.interest import POSITIVE
from recommender.sections.base import Choice, Evidence, Section
from recommender.sections.context import Context, SharedModels, Visit

PREDICTIONS_LIMIT = 50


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
        return cls(popularity.most_interesting(evidence.ratings, evidence.models.pages.public))

    def choose(self, context: Context, visit: Visit) -> Iterable[Choice]:
        if visit.visitor is None:
            return []
        row = context.models.readers.row_of(visit.visitor)
        predicted, overall = context.cached((self.ID, row), lambda: self._prospects(context.models, row))
        unseen, offered = [choice for choice in predicted if choice.page not in visit.seen], visit.offered["next"]
        return unseen or (Choice(page, "reason_interesting") for page in visit.unseen(overall) if page not in offered)

    def _prospects(self, models: SharedModels, row: int | None) -> tuple[list[Choice], list[int]]:
        """The predicted and the interesting pages that a visitor had not seen when the snapshot was made."""
        overall = self.interesting
        if row is None:
            return [], overall.tolist()
        seen = models.readers.seen.row(row).pages
        pages, interest, enjoyed = models.readers.predict(row)
        positive = interest > POSITIVE
        good = np.flatnonzero(positive & models.pages.public[pages] & ~among(pages, seen))
        best = good[np.argsort(-interest[good], kind="stable")[:PREDICTIONS_LIMIT]]
        predicted = [
            Choice(page, "reason_enjoyed" if liked else "reason_predicted")
            for page, liked in zip(pages[best].tolist(), enjoyed[best].tolist(), strict=True)
        ]
        return predicted, overall[~among(overall, seen) & ~among(overall, pages[~positive])].tolist()
