"""Predicting a visitor's interest in unseen pages from like-minded visitors, after Holub and Bieliková (2010).

Fitting only indexes the ratings. Neighbours are found on request, among a bounded number of candidates, so
nothing grows with visitors x visitors and nothing is computed for the many who never return.
"""

from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Rows, Vector, highest
from recommender.models.interest import POSITIVE, Ratings

NEIGHBOURS = 20
MIN_GROUP_NEIGHBOURS = 3  # with fewer, the group borrows from all
SHRINKAGE = 3  # a correlation over n shared pages counts n / (n + SHRINKAGE)
RATINGS_LIMIT = 60  # a visitor's latest
RATERS_LIMIT = 48  # a page's latest
CANDIDATES = 40  # from the visitor's group, and as many from the others
_ROUNDING = 1e-6


class Pearson(Struct, frozen=True):
    """Visitors are numbered as in `fit`; one who is nobody's neighbour has an empty row."""

    ratings: Rows  # visitors x pages, with each row's pages in order
    raters: Rows  # pages x visitors
    means: Floats
    groups: Ints


class Predictions(NamedTuple):
    pages: Ints
    interest: Floats
    enjoyed: Flags  # some neighbour's own rating is positive


def fit(ratings: Ratings, groups: Ints, size: int) -> Pearson:
    """Index the ratings of the visitors who can be neighbours."""
    known = ~np.isnan(ratings.value)
    visitor, page, value, time = ratings.visitor[known], ratings.page[known], ratings.value[known], ratings.time[known]
    people = len(groups)
    rated = np.bincount(visitor, minlength=people)
    means = np.bincount(visitor, value, people) / np.maximum(rated, 1)
    varies = np.bincount(visitor, np.abs(value - means[visitor]), people) > _ROUNDING
    # A neighbour needs two pages to share and a third to recommend.
    useful = varies & (rated >= 3)

    latest = np.sort(highest(visitor, time, RATINGS_LIMIT))
    indexed = latest[useful[visitor[latest]]]
    indexed = _thinned(indexed, page, ratings.weight[known])
    indexed = indexed[highest(page[indexed], time[indexed], RATERS_LIMIT)]
    needed = np.zeros(people, bool)
    needed[visitor[indexed]] = True
    kept = latest[needed[visitor[latest]]]
    return Pearson(
        Rows.of(people, visitor[kept], page[kept], value[kept]),
        Rows.of(size, page[indexed], visitor[indexed], value[indexed]),
        means.astype(np.float32),
        groups,
    )


def _thinned(entries: Ints, page: Ints, weight: Floats) -> Ints:
    """Subsample a page's raters by their weights, so that one IP address cannot supply all the neighbours."""
    light = entries[weight[entries] < 1]
    light = light[np.argsort(page[light], kind="stable")]
    dropped = light[np.diff(np.ceil(weight[light].cumsum()), prepend=0) == 0]
    return entries[~np.isin(entries, dropped)]


def predict(model: Pearson, own: Vector, group: int) -> Predictions:
    """Predict for a visitor's ratings, which are NaN where unknown. That covers every page that a neighbour rated."""
    known = np.flatnonzero(~np.isnan(own.values))[:RATINGS_LIMIT]
    if len(np.unique(own.values[known])) < 2:
        return Predictions(np.empty(0, int), np.empty(0), np.empty(0, bool))
    known = known[own.pages[known].argsort()]
    own = Vector(own.pages[known], own.values[known])
    others, similarity = neighbours(model, own, group)
    owners, pages, values = model.ratings.gather(others)
    distinct, page = np.unique(pages, return_inverse=True)
    weights = similarity[owners]
    offsets = np.bincount(page, (values - model.means[others][owners]) * weights) / np.bincount(page, weights)
    enjoyed = np.bincount(page, values > POSITIVE) > 0
    return Predictions(distinct, (own.values.mean() + offsets).clip(0, 1), enjoyed)


def neighbours(model: Pearson, own: Vector, group: int) -> tuple[Ints, Floats]:
    """The most similar visitors, and their similarities. `own` has its pages in order."""
    others = _candidates(model, own, group)
    similarity = _similarity(model, own, others)
    chosen = similarity > _ROUNDING
    in_group = chosen & (model.groups[others] == group)
    if in_group.sum() >= MIN_GROUP_NEIGHBOURS:
        chosen = in_group
    others, similarity = others[chosen], similarity[chosen]
    best = np.argsort(-similarity, kind="stable")[:NEIGHBOURS]
    return others[best], similarity[best]


def _candidates(model: Pearson, own: Vector, group: int) -> Ints:
    """The visitors who rated most of this visitor's pages."""
    _, raters, _ = model.raters.gather(own.pages)
    others, shared = np.unique(raters, return_counts=True)
    others = others[np.argsort(-shared.astype(np.int16), kind="stable")]
    in_group = model.groups[others] == group
    return np.concatenate((others[in_group][:CANDIDATES], others[~in_group][:CANDIDATES]))


def _similarity(model: Pearson, own: Vector, others: Ints) -> Floats:
    owners, pages, values = model.ratings.gather(others)
    rated = np.bincount(owners, minlength=len(others))
    place = own.pages.searchsorted(pages).clip(max=len(own.pages) - 1)
    shared = own.pages[place] == pages
    owners, x, y = owners[shared], own.values[place[shared]].astype(float), values[shared].astype(float)
    n, sx, sy, sxx, syy, sxy = (np.bincount(owners, term, len(others)) for term in (None, x, y, x * x, y * y, x * y))
    spread = (n * sxx - sx * sx) * (n * syy - sy * sy)
    # Under two shared pages there is no variance either. One who rated no other page, as the visitor, tells nothing.
    spread = np.where((spread > _ROUNDING) & (n < rated), spread, np.inf)
    return (n * sxy - sx * sy) / np.sqrt(spread) * n / (n + SHRINKAGE)


class Readers(Struct, frozen=True):
    """A row for each remembered visitor: the pages that they saw, and their predicted interest in others."""

    visitors: Ints  # their pseudonyms, in rising order
    people: Ints  # their numbers among all visitors, as in `Ratings`
    groups: Ints
    seen: Rows  # every page that they saw, the latest first, with its rating or NaN
    similar: Pearson

    @classmethod
    def fit(cls, visitors: Ints, remembered: Flags, ratings: Ratings, groups: Ints, similar: Pearson) -> Self:
        people, kept = np.flatnonzero(remembered), np.flatnonzero(remembered[ratings.visitor])
        kept = kept[(-ratings.time[kept]).argsort(kind="stable")]
        seen = Rows.of(len(people), people.searchsorted(ratings.visitor[kept]), ratings.page[kept], ratings.value[kept])
        return cls(visitors[remembered], people, groups[remembered], seen, similar)

    def row_of(self, visitor: int | None) -> int | None:
        if visitor is None:
            return None
        row = int(self.visitors.searchsorted(np.uint64(visitor)))
        return row if row < len(self.visitors) and self.visitors[row] == visitor else None

    def predict(self, row: int) -> Predictions:
        return predict(self.similar, self.seen.row(row), int(self.groups[row]))
