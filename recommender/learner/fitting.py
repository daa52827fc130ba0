"""Fitting every model to a site's views and catalog."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from recommender.arrays import Flags, Rows
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import Page
from recommender.models import interest, links, markov, news, odds, pearson, popularity
from recommender.ranking.blend import Training
from recommender.ranking.past import Past
from recommender.ranking.training import Progress, fit_blend
from recommender.sections.calendar.program import fit_program
from recommender.sections.map.public import fit_map
from recommender.sections.map.tree import SiteMap
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.trails import Trails

# Sorting would copy the other columns for nothing.
_USED = "visitor time url source suggested back remembered status active_ms scrolls copies visit".split()


def fit(
    views: pl.DataFrame,
    catalog: Mapping[str, Page],
    settings: Settings,
    earlier: Training | None = None,
    progress: Progress = lambda _: None,
    earlier_map: SiteMap | None = None,
    *,
    hurry: bool = False,
) -> Snapshot:
    """Counts are always made anew. An `earlier` training is used again in a `hurry`, or while it still fits."""
    progress("Counting visits")
    trails = Trails.of(views.select(_USED), catalog)
    pages = trails.pages.without(set(trails.pages.matching(settings.ban)))
    trails = replace(trails, pages=pages)
    traversals = markov.count(trails.traversals(), pages.public)
    cacheable = np.fromiter((url in catalog and catalog[url].cacheable for url in pages.urls), bool)
    visitors, remembered = trails.visitors()
    ratings = trails.ratings(settings.interest_margin)
    page_links, audience = links.fit(LinkGraph.of(catalog, pages), pages.public), trails.audience()
    return Snapshot(
        pages=pages,
        links=page_links,
        traversals=traversals,
        odds=odds.fit(traversals, trails.exits(), pages.public, cacheable),
        news=news.fit(catalog, pages, ratings, remembered),
        arrivals=markov.count(trails.arrivals(), pages.public),
        blend=fit_blend(
            Past(trails.steps(), pages, page_links), views["stored"].to_numpy(), earlier, progress, hurry=hurry
        ),
        popular=popularity.most_visited(audience, pages.public),
        busiest=popularity.busiest(audience),
        interesting=popularity.most_interesting(ratings, pages.public),
        visitors=visitors[remembered],
        people=np.flatnonzero(remembered),
        seen=_seen(ratings, remembered),
        pearson=pearson.fit(ratings, trails.groups(settings.path_min_pages), remembered, len(pages.urls)),
        program=fit_program(catalog, pages, ratings),
        site_map=fit_map(trails, catalog, earlier_map),
    )


def _seen(ratings: interest.Ratings, remembered: Flags) -> Rows:
    kept = remembered[ratings.visitor]
    rows = (remembered.cumsum() - 1)[ratings.visitor[kept]]
    return Rows.of(int(remembered.sum()), rows, ratings.page[kept], ratings.value[kept])
