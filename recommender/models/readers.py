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
    people: Ints  # their numbers among all visitors, as in `Ratings`
    groups: Ints
    seen: Rows  # every page that they saw, the latest first, with its rating or NaN
    similar: pearson.Pearson

    @classmethod
    def fit(cls, visitors: Ints, remembered: Flags, ratings: Ratings, groups: Ints, similar: pearson.Pearson) -> Self:
        people, kept = np.flatnonzero(remembered), np.flatnonzero(remembered[ratings.visitor])
        kept = kept[(-ratings.time[kept]).argsort(kind="stable")]
        seen = Rows.of(len(people), people.searchsorted(ratings.visitor[kept]), ratings.page[kept], ratings.value[kept])
        return cls(visitors[remembered], people, groups[remembered], seen, similar)

    def row_of(self, visitor: int | None) -> int | None:
        if visitor is None:
            return None
        row = int(self.visitors.searchsorted(np.uint64(visitor)))
        return row if row < len(self.visitors) and self.visitors[row] == visitor else None

    def predict(self, row: int) -> pearson.Predictions:
        return pearson.predict(self.similar, self.seen.row(row), int(self.groups[row]))
