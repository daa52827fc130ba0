"""What the catalog tells the dashboard about pages: their titles, and which addresses are one page."""

import copy
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Self

import polars as pl

from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.catalog.titles import shown_titles
from recommender.dimensions.targets import TargetPatterns
from recommender.impressions import page_key
from recommender.urls import PathPatterns, loosely

_COMPARED = 100  # pages, which show what part of a new page's title is the site's name


class Directory:
    def __init__(self, catalog: Mapping[str, Page], version: int) -> None:
        self.catalog = catalog
        self.version = self.indexed = version
        self.index = index = PageIndex.of(catalog, ())
        self.unindexed: list[str] = []  # public pages that came after `index` was built
        numbers, urls, titles = index.merged_numbers(), list(index.urls), dict(index.titles)
        self.titles = {url: titles[page] for url, page in numbers.items() if page in titles}
        self._aliases = {url: urls[page] for url, page in numbers.items() if urls[page] != url}
        self.pages_by_key = {page_key(url): self._aliases.get(url, url) for url in catalog}  # as impressions name them
        self._spellings = {
            loosely(url): urls[numbers[url]]
            for url in numbers
            if catalog[url].public and not (catalog[url].same_as and url in self._aliases)
        }
        self._links: dict[str, pl.DataFrame] = {}

    def patched(self, catalog: Mapping[str, Page], version: int, changed: list[str]) -> Self:
        """Return a quick copy for a catalog in which few pages differ. `index` and the aliases stay as they were."""
        new = copy.copy(self)
        new.catalog, new.version, new._links = catalog, version, {}
        public = [catalog[url] for url in changed if url in catalog and catalog[url].public]
        others = islice((page for page in catalog.values() if page.public), _COMPARED)
        named = {page.url: page for page in (*public, *others)}
        titles = dict(zip(named, shown_titles(list(named.values())), strict=True))
        new.titles = dict(self.titles)
        for url in set(changed).difference(self._aliases):
            if url not in titles:
                new.titles.pop(url, None)
            elif url not in self.titles or catalog[url].title != self.catalog[url].title:
                new.titles[url] = titles[url]
        new.unindexed = [url for url in (*self.unindexed, *set(changed).difference(self.titles)) if url in new.titles]
        new.pages_by_key = {page_key(url): url for url in changed} | self.pages_by_key
        return new

    def aliases(self, urls: Iterable[str]) -> dict[str, str]:
        """Return, for each of these that is another name of a page, that page. The models merge the same ones."""
        if not self._spellings:
            return {}
        pages = (
            (url, self._aliases.get(url) if url in self.catalog else self._spellings.get(loosely(url))) for url in urls
        )
        return {url: page for url, page in pages if page and page != url}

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
