"""The trails that a command's flags ask for. It imports NumPy, so commands import it when they run."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from recommender.analysis import topics
from recommender.analysis.source import TrailSet
from recommender.analysis.topics_file import read_topics
from recommender.analysis.trails_file import read_trails
from recommender.errors import FootpathError
from recommender.settings import Settings

if TYPE_CHECKING:
    from recommender.catalog.page import Page
    from recommender.trails import Trails


@dataclass(frozen=True)
class Loaded:
    pages: TrailSet
    settings: Settings
    catalog: "Mapping[str, Page]"  # empty for a file
    stored: "Trails | None" = None

    def trails(self, by: str | None, drop_unmapped: bool = False) -> TrailSet:
        """As `--topics` asks: of pages for None, else of topics."""
        if by is None:
            return self.pages
        topic_of = self._topic_of(by)
        mapped = topics.of_pages(self.pages, topic_of, drop_unmapped=drop_unmapped)
        if unmapped := [page for page in self.pages.names if not topic_of(page)]:
            fate = "Trails that hold one are left out" if drop_unmapped else f"They count as {topics.OTHER}"
            share = f"{len(unmapped):,} of {len(self.pages.names):,}"
            print(f"Pages with no topic: {share}, such as {unmapped[0]!r}. {fate}.", file=sys.stderr)
        return mapped

    def views(self) -> "Trails":
        from recommender.analysis.stored import as_views

        return self.stored or as_views(self.pages)

    def _topic_of(self, by: str) -> topics.TopicOf:
        if by == "folder":
            return topics.by_folder(self.pages.names)
        if by == "rules":
            if not self.settings.topics:
                raise FootpathError("The `topics` setting has no rules. Add some: see docs/analyses.md.")
            return topics.by_rules(self.settings.topics)
        if by == "map":
            from recommender.sections.map import outline

            home = outline.outline(self.views(), self.catalog)
            return (outline.topics(home) if home else {}).get
        if not Path(by).exists():
            raise FootpathError(f"--topics takes folder, rules, map or a file, and there is no file {by}.")
        return read_topics(by)


def load(file: str | None, settings: Settings, site: str | None) -> Loaded:
    if file is not None:
        return Loaded(read_trails(file), settings, {})
    from footpath.storage import chosen_site, open_store
    from recommender.analysis.stored import of_views
    from recommender.store import catalog
    from recommender.store.views.table import read_views
    from recommender.trails import Trails

    with open_store(settings) as store:
        chosen = chosen_site(store, site)
        views, pages = read_views(chosen), catalog.load(chosen)
    stored = Trails.of(views, pages)
    return Loaded(of_views(stored, settings.path_min_pages), settings, pages, stored)
