"""The interest that visitors of the same pattern group and taste predict, by Pearson correlation."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Ints, Vector
from recommender.models import pearson
from recommender.models.interest import NEUTRAL, POSITIVE
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import DISLIKED, Queries
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.tables import Votes

_SCALE = 0.05  # brings an interest to the scale of probabilities


class LikeMinded(Signal, frozen=True):
    VOTES: ClassVar = {"likes": 0.1, "dislikes": 0}

    model: pearson.Pearson

    @classmethod
    def fit(cls, past: Past) -> Self:
        return cls(pearson.fit(past.ratings(past.steps.interest), past.groups, past.size))

    def forget(self, trace: Trace) -> None:
        """The model names nobody, so everyone goes who has rated only the erased visitor's pages."""
        ratings, raters = self.model.ratings, self.model.raters
        _, places = raters.entries(trace.pages)
        people = np.unique(raters.columns[places])
        owners, entries = ratings.entries(people)
        is_gone = np.bincount(owners, ~np.isin(ratings.columns[entries], trace.pages), len(people)) == 0
        trace.clear(ratings, entries[is_gone[owners]])
        trace.clear(raters, places[np.isin(raters.columns[places], people[is_gone])])

    def votes(self, queries: Queries) -> list[Votes]:
        return [
            Votes(np.full(len(pages), query), (interest <= POSITIVE) * 1, pages, np.abs(interest - NEUTRAL) * _SCALE)
            for query, (pages, interest, _) in queries.memo(self._predictions).items()
        ]

    def reason(self, queries: Queries, page: int) -> Reason | None:
        for pages, interest, enjoyed in queries.memo(self._predictions).values():
            if (liked := (pages == page) & (interest > POSITIVE)).any():
                return Reason("reason_enjoyed" if enjoyed[liked].any() else "reason_predicted")
        return None

    def disliked(self, queries: Queries) -> Ints:
        """The pages that no like-minded visitor enjoyed, and that they would leave at once, for a batch of one."""
        for pages, interest, enjoyed in queries.memo(self._predictions).values():
            found: Ints = pages[(interest < DISLIKED) & ~enjoyed]
            return found
        return np.empty(0, int)

    def _predictions(self, queries: Queries) -> dict[int, pearson.Predictions]:
        return {
            at: pearson.predict(self.model, Vector(np.array(query.pages, int), np.array(query.interest)), query.group)
            for at, query in enumerate(queries.each)
            if query.interest
        }
