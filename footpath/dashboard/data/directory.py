"""What the catalog tells the dashboard about pages: their titles, and which addresses are one page."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import polars as pl

from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.dimensions.targets import TargetPatterns
from recommender.impressions import page_key
from recommender.urls import PathPatterns, loosely


class Directory:
    def __init__(self, catalog: Mapping[str, Page], version: int) -> None:
        self.catalog = catalog
        self.version = version
        self.index = index = PageIndex.of(catalog, ())
        self.titles = {url: index.titles[page] for url, page in index.merged_numbers().items() if page in index.titles}
        self._aliases = _aliases(index)
        self._spellings = {loosely(url) for url, page in catalog.items() if page.public}
        self._respelled: dict[str, str] = {}
        self._links: dict[str, pl.DataFrame] = {}

    @cached_property
    def pages_by_key(self) -> dict[str, str]:
        """The page that each key in an impression stands for."""
        return {page_key(url): self._aliases.get(url, url) for url in self.catalog}

    def aliases(self, urls: Iterable[str]) -> dict[str, str]:
        """Return, for each of these that is another name of a page, that page. The models merge the same ones."""
        if not self._spellings:
            return {}
        urls = list(urls)
        unsure = [url for url in urls if url not in self.catalog and loosely(url) in self._spellings]
        if new := [url for url in unsure if url not in self._respelled]:
            found = _aliases(PageIndex.of(self.catalog, new))
            self._respelled |= {url: found.get(url, url) for url in new}
        known = {url: self._aliases[url] for url in urls if url in self._aliases}
        return known | {url: self._respelled[url] for url in unsure if self._respelled[url] != url}

    def canonical(self, url: str) -> str:
        return self.aliases([url]).get(url, url)

    def pages_behind(self, covered: PathPatterns) -> list[str]:
        """Return the pages that have an alias among these addresses."""
        return [page for alias, page in self._aliases.items() if alias in covered]

    def links_to(self, pattern: str) -> pl.DataFrame:
        """Return the `page` and the id (`name`) of each link whose target a pattern covers."""
        if pattern not in self._links:
            covered = TargetPatterns([pattern])
            targets = {link.url for page in self.catalog.values() for link in page.links}
            targets = {target for target in targets if target in covered}
            rows = [
                (self._aliases.get(url, url), link.id)
                for url, page in self.catalog.items()
                for link in page.links
                if link.url in targets
            ]
            self._links[pattern] = pl.DataFrame(rows, dict.fromkeys(("page", "name"), pl.String), orient="row")
        return self._links[pattern]


def _aliases(index: PageIndex) -> dict[str, str]:
    return {url: index.urls[page] for url, page in index.merged_numbers().items() if index.urls[page] != url}
