"""The two sources of trails: a site in a store, and a trails file."""

import logging
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from footpath.config import load_settings
from recommender.analysis.naming import Naming
from recommender.analysis.source import Progress, TrailSet
from recommender.analysis.topics import OTHER, TopicOf, by_folder, by_rules, of_pages
from recommender.analysis.topics_file import read_topics
from recommender.errors import FootpathError
from recommender.settings import Settings

if TYPE_CHECKING:
    import polars as pl

    from recommender.analysis.hypotheses import SiteFacts
    from recommender.catalog.page import Page
    from recommender.evaluation import Evaluation
    from recommender.trails import Trails

logger = logging.getLogger(__name__)


class TrailSource:
    """Trails of pages, as a file gives them. `StoredSite` makes them from views instead."""

    def __init__(self, trails: TrailSet, settings: Settings) -> None:
        self._page_trails, self.settings = trails, settings
        self.catalog: Mapping[str, Page] = {}

    @cached_property
    def visits(self) -> "Trails":
        """The views, cut into visits, as the site map takes them."""
        from recommender.analysis.stored import as_views

        return as_views(self._page_trails)

    @property
    def naming(self) -> Naming:
        """How reports name its pages."""
        return Naming()

    def trails(self, topics: str | Path | None = None, *, drop_unmapped: bool = False, min_length: int = 1) -> TrailSet:
        """Return the trails of pages, or of topics where `topics` is "folder", "rules", "map" or a file."""
        trails = self._page_trails
        if topics is not None:
            pages, topic_of = trails.names, self._topic_of(topics)
            trails = of_pages(trails, topic_of, drop_unmapped=drop_unmapped)
            if unmapped := [page for page in pages if not topic_of(page)]:
                fate = "Trails that hold one are left out" if drop_unmapped else f"They count as {OTHER}"
                share = f"{len(unmapped):,} of {len(pages):,}"
                logger.warning("Pages with no topic: %s, such as %r. %s.", share, unmapped[0], fate)
        return trails.at_least(min_length)

    def _topic_of(self, topics: str | Path) -> TopicOf:
        if topics == "folder":
            return by_folder(self._page_trails.names)
        if topics == "rules":
            if not self.settings.topics:
                raise FootpathError("The `topics` setting has no rules. Add some: see docs/analyses.md.")
            return by_rules(self.settings.topics)
        if topics == "map":
            from recommender.sections.map import outline

            home = outline.outline(self.visits, self.catalog)
            return (outline.topics(home) if home else {}).get
        if not Path(topics).exists():
            raise FootpathError(f"--topics takes folder, rules, map or a file, and there is no file {topics}.")
        return read_topics(topics)


class StoredSite(TrailSource):
    """A site's views and catalog, in memory. An analysis unpacks only the columns that it needs."""

    def __init__(self, views: "pl.DataFrame | pl.LazyFrame", catalog: "Mapping[str, Page]", settings: Settings) -> None:
        self._views, self.catalog, self.settings = views.lazy(), catalog, settings

    @cached_property
    def views(self) -> "pl.DataFrame":
        """A row for each view, with all its fields."""
        return self._views.collect()

    @cached_property
    def _page_trails(self) -> TrailSet:  # type: ignore[override]
        from recommender.analysis.stored import of_views

        return of_views(self.visits, self.settings.path_min_pages, self.settings.time_zone)

    @cached_property
    def visits(self) -> "Trails":
        from recommender.analysis.stored import COLUMNS
        from recommender.trails import Trails

        return Trails.of(self._views.select(COLUMNS).collect(), self.catalog)

    @property
    def naming(self) -> Naming:
        pages = self.visits.pages
        titles = {pages.urls[page]: title for page, title in pages.titles.items()}
        return Naming(True, titles, self.catalog, self.settings.time_zone)

    def facts(self, trails: TrailSet) -> "SiteFacts":
        """Return the crawled links and titles of the pages in `trails`, which some ready-made hypotheses need."""
        from recommender.analysis.hypotheses import SiteFacts

        return SiteFacts.of(trails.names, self.catalog, self.visits.pages) if trails.unit == "page" else SiteFacts()

    def evaluate(self, progress: Progress | None = None) -> "Evaluation":
        """Measure the suggestions and the predicted clicks, beside simpler methods. Nothing is published."""
        from recommender.evaluation import evaluate
        from recommender.learner.fitting import COLUMNS, OF_RESULTS

        views = self._views.select(*COLUMNS, *OF_RESULTS).collect()
        return evaluate(views, self.catalog, self.settings, progress or (lambda _: None))


def read_site(
    site: str | None = None, *, data: str | Path | None = None, redis: str | None = None, **settings: object
) -> StoredSite:
    """Read a site from the store in the folder `data`, or at the URL `redis`, and close the store again.

    `site` is needed only where the store holds several. Any other setting may be given by name. As for the commands,
    what is not given comes from the FOOTPATH_* variables and footpath.toml.
    """
    import polars as pl

    from footpath.storage import chosen_site, open_store
    from recommender.store import catalog
    from recommender.store.views.table import opened, to_parquet

    loaded = load_settings(data=None if data is None else str(data), redis=redis, **settings)
    with open_store(loaded) as store:
        chosen = chosen_site(store, site)
        reader = opened(chosen)
        views = pl.scan_parquet([to_parquet(reader.between(*period)) for period in reader.periods()])
        return StoredSite(views, catalog.load(chosen), loaded.of_site(chosen.name))
