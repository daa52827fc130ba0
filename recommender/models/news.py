"""Which pages are new or have changed, and who read them before that. Times are seconds since 1970."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Rows, Vector, highest
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.models.interest import Ratings

LATEST_LIMIT = 200
OUTDATED_LIMIT = 50
NEUTRAL = 0.5


class News(Struct, frozen=True):
    appeared: Floats  # by page; 0 is unknown
    changed: Floats  # by page; 0 is never
    latest: Ints  # public pages by the later of the two, newest first
    outdated: Rows  # for each remembered visitor, the pages changed since their last view, by their interest


def fit(catalog: Mapping[str, Page], pages: PageIndex, ratings: Ratings, remembered: Flags) -> News:
    appeared, changed = np.zeros((2, len(pages.urls)))
    for number in pages.titles:
        page = catalog[pages.urls[number]]
        appeared[number], changed[number] = page.appeared, page.changed
    either = np.maximum(appeared, changed)
    dated = np.flatnonzero(either)

    stale = np.flatnonzero(remembered[ratings.visitor] & (changed[ratings.page] > ratings.time / 1e6))
    stale = stale[np.argsort(-changed[ratings.page[stale]], kind="stable")]
    rows, interest = (remembered.cumsum() - 1)[ratings.visitor[stale]], np.nan_to_num(ratings.value[stale], nan=NEUTRAL)
    kept = highest(rows, interest, OUTDATED_LIMIT)
    return News(
        appeared,
        changed,
        Vector(dated, either[dated]).best(LATEST_LIMIT).pages,
        Rows.of(int(remembered.sum()), rows[kept], ratings.page[stale][kept], interest[kept]),
    )
