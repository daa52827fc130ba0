"""Fitting every model to a site's views and catalog."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl
from msgspec.structs import asdict

from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import Page
from recommender.models import links, markov, odds, popularity
from recommender.models.readers import Readers
from recommender.ranking.blend import Training
from recommender.ranking.past import Past
from recommender.ranking.training import Progress, fit_blend
from recommender.sections import SECTIONS, AnySection
from recommender.sections.base import Evidence, Section
from recommender.sections.context import SharedModels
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
    earlier_sections: Sequence[Section] = (),
    *,
    hurry: bool = False,
) -> Snapshot:
    """Make a snapshot. Counts are made anew; an `earlier` training is kept in a `hurry`, or while it still fits."""
    progress("Counting visits")
    trails = Trails.of(views.select(_USED), catalog)
    pages = trails.pages.without(set(trails.pages.matching(settings.ban)))
    trails = replace(trails, pages=pages)
    traversals = markov.count(trails.traversals(), pages.public)
    page_links = links.fit(LinkGraph.of(catalog, pages), pages.public)
    ratings = trails.ratings(settings.interest_margin)
    models = SharedModels(
        pages=pages,
        links=page_links,
        traversals=traversals,
        blend=fit_blend(
            Past(trails.steps(), pages, page_links), views["stored"].to_numpy(), earlier, progress, hurry=hurry
        ),
        busiest=popularity.busiest(trails.audience),
        readers=Readers.fit(*trails.visitors(), ratings, trails.groups(settings.path_min_pages), len(pages.urls)),
    )
    evidence, before = Evidence(trails, catalog, ratings, models), {type(one): one for one in earlier_sections}
    cacheable = np.fromiter((url in catalog and catalog[url].cacheable for url in pages.urls), bool)
    return Snapshot(
        **asdict(models),
        odds=odds.fit(traversals, trails.exits(), pages.public, cacheable),
        sections=cast("list[AnySection]", [kind.fit(evidence, before.get(kind)) for kind in SECTIONS]),
    )
