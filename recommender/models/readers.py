"""What is known of each remembered visitor: the pages that they saw, and their predicted interest in others."""

from typing import Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Ints, Rows
from recommender.models import pearson
from recommender.models.interest import Ratings


class Readers(Struct, frozen=True):
    """Each remembered visitor has a row."""

    visitors: Ints  # their pseudonyms, in rising order
    people: Ints  # their numbers among all visitors, as in `Ratings` and `similar`
    seen: Rows  # every page that they saw, in order, with its rating or NaN
    similar: pearson.Pearson

    @classmethod
    def fit(cls, visitors: Ints, remembered: Flags, ratings: Ratings, groups: Ints, size: int) -> Self:
        people, kept = np.flatnonzero(remembered), remembered[ratings.visitor]
        seen = Rows.of(len(people), people.searchsorted(ratings.visitor[kept]), ratings.page[kept], ratings.value[kept])
        return cls(visitors[remembered], people, seen, pearson.fit(ratings, groups, remembered, size))

    def row_of(self, visitor: int | None) -> int | None:
        if visitor is None:
            return None
        row = int(self.visitors.searchsorted(np.uint64(visitor)))
        return row if row < len(self.visitors) and self.visitors[row] == visitor else None

    def predict(self, row: int) -> pearson.Predictions:
        return pearson.predict(self.similar, int(self.people[row]))
