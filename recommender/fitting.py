"""Fitting every model to a site's views and catalog."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from recommender.catalog.page import Page
from recommender.models import interest, links, markov, pearson, popularity
from recommender.models.sparse import Flags, Rows
from recommender.page_index import PageIndex
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.trails import NO_PAGE, Trails

# Sorting would copy the other columns for nothing.
_UNUSED = ("view", "stored", "link", "referrer", "cached", "device", "depth", "shown", "clicks")


def fit(views: pl.DataFrame, catalog: Mapping[str, Page], settings: Settings) -> Snapshot:
    trails = Trails.of(views.drop(_UNUSED), catalog)
    pages = trails.pages
    visitors, remembered = trails.visitors()
    ratings = interest.ratings(
        trails.numbers("person"),
        trails.numbers("page"),
        trails.interest(settings.interest_margin),
        trails.numbers("time"),
    )
    return Snapshot(
        pages=pages,
        links=_fit_links(catalog, pages),
        traversals=markov.count(trails.traversals(), pages.public),
        arrivals=markov.count(trails.arrivals(), pages.public),
        popular=popularity.most_visited(trails.audience(), pages.public),
        interesting=popularity.most_interesting(ratings, pages.public),
        visitors=visitors[remembered],
        people=np.flatnonzero(remembered),
        seen=_seen(ratings, remembered),
        pearson=pearson.fit(ratings, trails.groups(settings.path_min_pages), remembered, len(pages.urls)),
    )


def _fit_links(catalog: Mapping[str, Page], pages: PageIndex) -> Rows:
    numbers = pages.numbers()
    named = {url: number for url, number in pages.merged_numbers().items() if pages.public[number]}
    source = np.repeat(
        np.array([numbers[url] for url in catalog], np.int32), [len(page.links) for page in catalog.values()]
    )
    target = np.fromiter((named.get(link.url, NO_PAGE) for page in catalog.values() for link in page.links), np.int32)
    in_main = np.fromiter((link.in_main for page in catalog.values() for link in page.links), bool)
    useful = (target != NO_PAGE) & (target != pages.merged[source])
    return links.fit(source[useful], target[useful], in_main[useful], len(numbers))


def _seen(ratings: interest.Ratings, remembered: Flags) -> Rows:
    kept = remembered[ratings.visitor]
    rows = (remembered.cumsum() - 1)[ratings.visitor[kept]]
    return Rows.of(int(remembered.sum()), rows, ratings.page[kept], ratings.value[kept])
