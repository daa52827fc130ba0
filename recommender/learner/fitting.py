"""Fitting every model to a site's views and catalog."""

import zlib
from collections.abc import Mapping, Sequence
from typing import cast

import msgspec
import numpy as np
import polars as pl
import polars.selectors as cs
from msgspec.structs import asdict, replace

from recommender.arrays import Flags
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.content.fitting import ContentFitter
from recommender.learner.outcomes import reaches_a_goal, rewarded
from recommender.learner.pooling import pooled
from recommender.models import markov, popularity
from recommender.models.pearson import Readers
from recommender.ranking.past import Past
from recommender.ranking.ranker import Training
from recommender.ranking.results import Results
from recommender.ranking.signals.like_minded import LikeMinded
from recommender.ranking.signals.links import link_weights
from recommender.ranking.training import Progress, fit_ranker
from recommender.sections import SECTIONS, AnySection
from recommender.sections.base import Evidence, Section
from recommender.sections.context import SharedModels
from recommender.sections.prefetch import Odds
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.store.views.columns import completed
from recommender.store.views.table import IMPORTED
from recommender.trails import Trails
from recommender.view import IGNORED

COLUMNS = "visitor time stored url source suggested back remembered status active_ms scrolls copies visit crowd".split()
OF_RESULTS = ("impressions", "events", "targets")  # more columns, which a table of views may lack
MAX_VIEWS = 1_000_000  # the newest, to which a site's models are fitted
# Pages that the crawl does not know and few have opened, such as one for each order, would fill the snapshot.
FEW_VISITORS = 2
MAX_RARE_PAGES = 3000
GROWTH = 0.1  # of the catalog, up to which new pages come as updates


def fit(
    views: pl.DataFrame,
    catalog: Mapping[str, Page],
    settings: Settings,
    earlier: Training | None = None,
    progress: Progress = lambda _: None,
    earlier_sections: Sequence[Section] = (),
    *,
    hurry: bool = False,
    content_fitter: ContentFitter | None = None,
    version: int | None = None,
    is_shared: bool = False,
) -> Snapshot:
    """Fit a snapshot. An `earlier` training is reused in a `hurry`, or while the data has changed little.

    It names only the visitors who are `remembered` or, by an optional column, IMPORTED. With the catalog's
    `version`, it can be updated. If the proxy `is_shared`, one person's reading shapes only their own lists.
    """
    progress("Counting visits")
    is_named = pl.any_horizontal(cs.by_name("remembered", IMPORTED, require_all=False))
    named = views.select(pl.col("visitor").filter(is_named).unique()).to_series().to_numpy()
    stored, views = views["stored"].to_numpy(), completed(views, [*COLUMNS, *OF_RESULTS]).drop("stored")
    at_goal = reaches_a_goal(views, settings.goals.values())
    views = views.drop("events", "targets").with_columns(at_goal=at_goal).filter(pl.col("crowd") != IGNORED)
    spare = 0 if version is None else int(GROWTH * len(catalog))
    visited = _pages_to_model(views, catalog)
    trails = Trails.of(views, catalog, visited, spare)
    personal = trails if is_shared else None
    if personal:
        trails = Trails.of(pooled(personal), catalog, visited, spare)
    results = Results.fit(rewarded(trails), len(trails.pages.urls))
    trails = Trails(trails.views.drop("impressions", "at_goal"), trails.pages)
    del views, visited  # a fit's peak memory is still to come
    past = past_of(trails, catalog, settings, content_fitter or ContentFitter(), version)
    trails = Trails(trails.views.drop("url"), past.pages)
    ranker = fit_ranker(past, results, named, stored, earlier, progress, hurry=hurry)
    groups = personal.groups(settings.path_min_pages) if personal else past.groups
    ratings = (personal or trails).ratings(settings.interest_margin)
    models = SharedModels(
        pages=past.pages,
        content=past.content,
        links=past.links,
        traversals=markov.count(trails.traversals(), past.pages.public),
        ranker=ranker,
        busiest=popularity.top(trails.audience, trails.audience > 0),
        readers=Readers.fit(*(personal or trails).visitors(), ratings, groups, ranker.signal(LikeMinded).model),
    )
    del past
    evidence, before = Evidence(trails, catalog, ratings, models), {type(one): one for one in earlier_sections}
    sections = cast("list[AnySection]", [kind.fit(evidence, before.get(kind)) for kind in SECTIONS])
    snapshot = Snapshot(**asdict(models), odds=Odds.fit(evidence), sections=sections, views=len(stored))
    return replace(snapshot, catalog=version, curation=curation_of(settings), spare_places=spare, spare=spare)


def past_of(
    trails: Trails,
    catalog: Mapping[str, Page],
    settings: Settings,
    content_fitter: ContentFitter,
    version: int | None = None,
) -> Past:
    """Gather what the ranker learns from. Its pages are public only if they may be suggested."""
    content = content_fitter.fit(catalog, trails.pages, version)
    pages = trails.pages.without(unsuggestible(trails.pages, content.unlinked, settings))
    page_links = link_weights(LinkGraph.of(catalog, pages), pages.public)
    steps, groups = trails.steps(settings.interest_margin), trails.groups(settings.path_min_pages)
    return Past(steps, pages, page_links, content, groups)


def unsuggestible(pages: PageIndex, unlinked: Flags, settings: Settings) -> set[int]:
    """The public pages that are banned, or have no link. Those that the operator names need none."""
    hidden, (paths, pins, bans) = set(np.flatnonzero(unlinked).tolist()), _patterns(settings)
    if hidden:
        hidden.difference_update(pages.matching(paths, home_alone=False).tolist(), pages.matching(pins).tolist())
    return hidden.union(pages.matching(bans).tolist())


def curation_of(settings: Settings) -> int:
    """A checksum of all the settings that `unsuggestible` depends on."""
    return zlib.crc32(msgspec.msgpack.encode(_patterns(settings)))


def _patterns(settings: Settings) -> tuple[Sequence[str], ...]:
    return settings.public_paths, (*settings.pin, *(pin for rule in settings.rules for pin in rule.pin)), settings.ban


def _pages_to_model(views: pl.DataFrame, catalog: Mapping[str, Page]) -> list[str]:
    """Return the visited pages, but of the rare ones only those with most visitors, then the newest."""
    shown = views.lazy().filter(pl.col("status") < 400)
    named = pl.concat(shown.select("visitor", "time", url=column) for column in ("url", "source"))
    pages = named.drop_nulls().group_by("url").agg(pl.col("visitor").n_unique(), pl.max("time")).collect()
    crawled = pl.Series(list(catalog), dtype=pl.String).implode()
    rare = (pl.col("visitor") <= FEW_VISITORS) & ~pl.col("url").is_in(crawled)
    kept = pages.filter(rare).top_k(MAX_RARE_PAGES, by=["visitor", "time", "url"])
    return [*pages.filter(~rare)["url"], *kept["url"]]
