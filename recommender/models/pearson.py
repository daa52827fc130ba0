"""Predicting a visitor's interest in unseen pages from like-minded visitors, after Holub and Bieliková (2010).

Fitting only indexes the ratings. Neighbours are found on request, among a bounded number of candidates, so
nothing grows with visitors x visitors and nothing is computed for the many who never return.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Rows, highest
from recommender.models.interest import POSITIVE, Ratings

NEIGHBOURS = 20
MIN_GROUP_NEIGHBOURS = 3  # with fewer, the group borrows from all
SHRINKAGE = 3  # a correlation over n shared pages counts n / (n + SHRINKAGE)
RATINGS_LIMIT = 60  # a visitor's latest
RATERS_LIMIT = 48  # a page's latest
CANDIDATES = 40  # from the visitor's group, and as many from the others
_ROUNDING = 1e-6


class Pearson(Struct, frozen=True):
    """Visitors are numbered as in `fit`; one who cannot ask and is nobody's neighbour has an empty row."""

    ratings: Rows  # visitors x pages, with each row's pages in order
    raters: Rows  # pages x visitors
    means: Floats
    groups: Ints


class Predictions(NamedTuple):
    pages: Ints
    interest: Floats
    enjoyed: Flags  # some neighbour's own rating is positive


def fit(ratings: Ratings, groups: Ints, asking: Flags, size: int) -> Pearson:
    """Index the ratings. `asking` marks the visitors who may want predictions; anyone can be a neighbour."""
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
    needed = asking.copy()
    needed[visitor[indexed]] = True
    kept = latest[needed[visitor[latest]]]
    return Pearson(
        Rows.of(people, visitor[kept], page[kept], value[kept]),
        Rows.of(size, page[indexed], visitor[indexed], value[indexed]),
        means.astype(np.float32),
        groups,
    )


def _thinned(entries: Ints, page: Ints, weight: Floats) -> Ints:
    """Keep as many of a page's raters as they weigh, so that one address cannot supply all the neighbours."""
    light = entries[weight[entries] < 1]
    light = light[np.argsort(page[light], kind="stable")]
    dropped = light[np.diff(np.ceil(weight[light].cumsum()), prepend=0) == 0]
    return entries[~np.isin(entries, dropped)]


def predict(model: Pearson, visitor: int) -> Predictions:
    """Predict for every page that a neighbour rated, which includes pages that the visitor has seen."""
    others, similarity = neighbours(model, visitor)
    owners, pages, values = model.ratings.gather(others)
    distinct, page = np.unique(pages, return_inverse=True)
    weights = similarity[owners]
    offsets = np.bincount(page, (values - model.means[others][owners]) * weights) / np.bincount(page, weights)
    enjoyed = np.bincount(page, values > POSITIVE) > 0
    return Predictions(distinct, (model.means[visitor] + offsets).clip(0, 1), enjoyed)


def neighbours(model: Pearson, visitor: int) -> tuple[Ints, Floats]:
    """The most similar visitors, and their similarities."""
    others = _candidates(model, visitor)
    similarity = _similarity(model, visitor, others)
    chosen = similarity > _ROUNDING
    in_group = chosen & (model.groups[others] == model.groups[visitor])
    if in_group.sum() >= MIN_GROUP_NEIGHBOURS:
        chosen = in_group
    others, similarity = others[chosen], similarity[chosen]
    best = np.argsort(-similarity, kind="stable")[:NEIGHBOURS]
    return others[best], similarity[best]


def _candidates(model: Pearson, visitor: int) -> Ints:
    """The visitors who rated most of this visitor's pages."""
    _, raters, _ = model.raters.gather(model.ratings.row(visitor).pages)
    others, shared = np.unique(raters[raters != visitor], return_counts=True)
    others = others[np.argsort(-shared.astype(np.int16), kind="stable")]
    in_group = model.groups[others] == model.groups[visitor]
    return np.concatenate((others[in_group][:CANDIDATES], others[~in_group][:CANDIDATES]))


def _similarity(model: Pearson, visitor: int, others: Ints) -> Floats:
    own = model.ratings.row(visitor)
    owners, pages, values = model.ratings.gather(others)
    place = own.pages.searchsorted(pages).clip(max=len(own.pages) - 1)
    shared = own.pages[place] == pages
    owners, x, y = owners[shared], own.values[place[shared]].astype(float), values[shared].astype(float)
    n, sx, sy, sxx, syy, sxy = (np.bincount(owners, term, len(others)) for term in (None, x, y, x * x, y * y, x * y))
    spread = (n * sxx - sx * sx) * (n * syy - sy * sy)
    # Under two shared pages there is no variance either.
    spread = np.where(spread > _ROUNDING, spread, np.inf)
    similarity: Floats = (n * sxy - sx * sy) / np.sqrt(spread) * n / (n + SHRINKAGE)
    return similarity
