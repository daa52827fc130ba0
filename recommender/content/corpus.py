"""A site's public pages and the links between them, with each page's kind and date."""

import re
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from recommender.arrays import Flags, Floats, Ints
from recommender.catalog import words
from recommender.catalog.events.cues import NEWS
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page import About, Page, Role
from recommender.catalog.page_index import PageIndex
from recommender.catalog.repeats import without_boilerplate
from recommender.content.languages import Languages, number_languages
from recommender.content.matrices import matrix
from recommender.content.model import PageKind, Versions
from recommender.content.versions import find_versions
from recommender.view import DAY_SECONDS, ZONE_SECONDS

# A site is linked if no more than this share of its pages, or a few, lack a link. Where more do, the links are
# probably out of the crawler's sight: drawn by scripts, or on archives that are marked noindex.
UNLINKED_SHARE, FEW_UNLINKED = 0.25, 5
MENU_SHARE = 0.5  # of the pages; a menu that holds more is the site's table of contents
SHORT_PAGE = 100  # distinct words
MIN_DAYS = 4  # with fewer dates, they are probably those on which the site was built
DAILY, WEEKLY = 1.5, 7  # days between the latest articles: on a site of news, and on one that may be anything
_LATEST = 30
_MAX_AWAITED = 200_000
_DAY_IN_ADDRESS = re.compile(r"/\d{4}[/-]\d\d[/-]\d\d[/-]")
_RELEASE = re.compile(r"\b(?:v?\d+\.\d+(?:\.\d+)?\b(?! ?(?:%|[a-z]{1,3}\b))|release[ds]?\b|announc|changelog)", re.I)


def url_keys(urls: Iterable[str]) -> Ints:
    return np.fromiter((zlib.crc32(url.encode()) for url in urls), np.uint32)


@dataclass(frozen=True)
class Corpus:
    """The public pages, numbered as in `pages`. Any other page has no words and no links."""

    pages: PageIndex
    records: list[Page | None]
    abouts: list[About]
    graph: LinkGraph
    languages: Languages

    @classmethod
    def of(cls, catalog: Mapping[str, Page]) -> Self:
        (pages, editions), nothing = PageIndex.with_editions(catalog, ()), About()
        graph = LinkGraph.of(catalog, pages)
        # An alias's links count as those of the page that it stands for: /page/2 may name / as canonical.
        source = pages.merged[graph.source]
        graph = graph._replace(source=source).only(pages.public[source] & pages.public[graph.target])
        records = [catalog[url] if public else None for url, public in zip(pages.urls, pages.public, strict=True)]
        abouts = [record.about if record else nothing for record in records]
        abouts = without_boilerplate(abouts, pages.titles, pages.languages)
        return cls(pages, records, abouts, graph, number_languages(pages, editions, abouts, graph))

    @property
    def size(self) -> int:
        return len(self.abouts)

    @property
    def count(self) -> int:
        """The number of public pages."""
        return len(self.pages.titles)

    def links(self, selected: Flags) -> csr_array:
        """Count the links of `graph` that are `selected`, from each page to each other."""
        source, target = self.graph.source[selected], self.graph.target[selected]
        return matrix(source, target, np.ones(len(source)), (self.size, self.size))

    def fingerprint(self, page: int) -> int:
        """A hash of all that a page's similarity to others depends on."""
        starts, urls = self._main_links.indptr, self.pages.urls
        targets = self._main_links.indices[starts[page] : starts[page + 1]].tolist()
        own = self.abouts[page].words, self.pages.titles[page], self.editions[page]
        return hash((*own, *(urls[target] for target in targets)))

    @cached_property
    def word_counts(self) -> Ints:
        return np.array([words.size(about.words) for about in self.abouts], int)

    @cached_property
    def versions(self) -> Versions:
        featured = set(self.graph.target[self.graph.source == self.home].tolist())
        return find_versions(self.pages, self.abouts, self.languages.numbers, featured)

    @cached_property
    def editions(self) -> Ints:
        """Pages share a number if they are in one language, and in one version or else the current ones."""
        versions = self.versions.numbers * ~self.versions.is_current[self.versions.numbers]
        return versions.astype(np.int64) << 16 | self.languages.numbers.astype(np.uint16)

    @cached_property
    def roles(self) -> Ints:
        roles = np.array([about.role for about in self.abouts], np.int8)
        roles[list(self.filters)] = Role.LISTING
        return roles

    @cached_property
    def filters(self) -> dict[int, int]:
        """Map each filtered listing, which has a listing's path and title and may be empty, to that listing."""
        urls, titles = self.pages.urls, self.pages.titles
        listings = {(urls[page], titles[page]): page for page in titles if self.abouts[page].role == Role.LISTING}
        names = ((page, (urls[page].partition("?")[0], titles[page])) for page in titles if "?" in urls[page])
        return {page: listings[name] for page, name in names if name in listings}

    @cached_property
    def in_sight(self) -> csr_array:
        """For each page, those in its own pager, grid or related box."""
        numbers = self.pages.merged_numbers()
        shown = [(page, numbers.get(url, page)) for page, about in enumerate(self.abouts) for url in about.in_sight]
        source, target = np.array(shown, int).reshape(-1, 2).T
        return matrix(source, target, np.ones(len(source)), (self.size, self.size))

    @cached_property
    def home(self) -> int:
        """The page at /, or else that of the folder which holds most others. It is -1 if there is neither."""
        urls, titles = self.pages.urls, self.pages.titles
        if (home := self.pages.home) is not None and self.pages.public[home]:
            return home
        top = min(titles, key=lambda page: len(urls[page]), default=-1)
        below = sum(urls[page].startswith(urls[top].rstrip("/") + "/") for page in titles if page != top)
        return top if 2 * below > self.count else -1

    @cached_property
    def distinct_links(self) -> LinkGraph:
        return self.graph.distinct()

    @cached_property
    def everywhere(self) -> Flags:
        """The pages that nearly every other links to."""
        _, is_everywhere = self.distinct_links.spread(self.size)
        return np.isin(np.arange(self.size), self.distinct_links.target[is_everywhere])

    @cached_property
    def in_menu(self) -> Flags:
        """The pages with site-wide links, unless they are so many that the menu is a table of contents."""
        return self.everywhere & (self.everywhere.sum() <= MENU_SHARE * self.count)

    @cached_property
    def unlinked(self) -> Flags:
        """The public pages that cannot be reached from the home page, on a site that is otherwise linked."""
        return self.unless_judged(self._far_from_home & self.is_linked)

    def unless_judged(self, unlinked: Flags) -> Flags:
        """Where the crawler has said whether a page is `findable`, that holds, however few pages are."""
        findable = [record and record.findable for record in self.records]
        return np.where([one is None for one in findable], unlinked, [not one for one in findable]).astype(bool)

    @cached_property
    def is_linked(self) -> bool:
        most = min(max(UNLINKED_SHARE * self.count, FEW_UNLINKED), (self.count - 1) / 2)
        return int(self._far_from_home.sum()) <= most

    @cached_property
    def _far_from_home(self) -> Flags:
        start = self.home if self.home >= 0 else np.bincount(self.graph.target, minlength=1).argmax()
        return self.unreached(np.arange(self.size) == start)

    def unreached(self, is_root: Flags) -> Flags:
        """The public pages that no chain of links leads to from these, or from a page in the archive."""
        roots = np.flatnonzero(is_root | np.array([bool(record and record.archived) for record in self.records], bool))
        source, target = np.append(self.graph.source, [self.size] * len(roots)), np.append(self.graph.target, roots)
        links, found = matrix(source, target, np.ones(len(source)), (self.size + 1,) * 2), self.pages.public.copy()
        found[breadth_first_order(links, self.size, return_predecessors=False)[1:]] = False
        return found

    def awaited(self, is_source: Flags) -> Ints:
        """Hash the URLs that these pages link to, and that are not public here. Such a page is linked when it comes."""
        sources = filter(None, compress(self.records, is_source))
        linked = {link.url for record in sources for link in record.links if not link.acts}
        linked.difference_update(record.url for record in self.records if record)
        return np.unique(url_keys(url for url in linked if url.startswith("/")))[:_MAX_AWAITED]

    @cached_property
    def kinds(self) -> Ints:
        roles, is_home = self.roles, np.arange(self.size) == self.home
        is_home[[page for pair in self.languages.translations if self.home in pair for page in pair]] = True
        is_cited = np.bincount(self._main_links[np.flatnonzero(~is_home)].indices, minlength=self.size) > 0
        # A post among "recent posts" and a chapter in a manual's sidebar also stand on every page.
        is_short = self.word_counts < SHORT_PAGE
        is_service = np.isin(roles, (Role.SERVICE, Role.BASKET))
        is_furniture = is_home | is_service | (self.in_menu & is_short & ~is_cited & (roles == Role.PLAIN))
        conditions = [~self.pages.public, is_furniture, roles == Role.LISTING]
        choices = [PageKind.UNKNOWN, PageKind.FURNITURE, PageKind.LISTING]
        return np.select(conditions, choices, PageKind.CONTENT).astype(np.int8)

    @cached_property
    def is_content(self) -> Flags:
        return self.kinds == PageKind.CONTENT

    @cached_property
    def published(self) -> Floats:
        """For each page of content, its day in seconds since 1970, or NaN. It has the time of day, where known."""
        times = np.array([record.appeared if record else 0 for record in self.records])
        found = np.where(abs(times - self._days - DAY_SECONDS / 2) <= DAY_SECONDS / 2 + ZONE_SECONDS, times, self._days)
        return found if self.has_dates else np.full(self.size, np.nan)

    @cached_property
    def has_dates(self) -> bool:
        return len(np.unique(self._days[~np.isnan(self._days)])) >= MIN_DAYS

    @cached_property
    def _days(self) -> Floats:
        found = self.pages.days() * DAY_SECONDS
        return np.where(self.is_content & (found <= time.time() + DAY_SECONDS), found, np.nan)

    def news_share(self) -> float:
        """Score from 0 to 1 how much the articles look like news: by markup, addresses and titles, or by their pace."""
        if not len(dated := np.flatnonzero(~np.isnan(self.published))):
            return 0.0
        days = np.unique(self._days[dated])[-_LATEST:] / DAY_SECONDS
        by_pace = np.interp(np.median(np.diff(days)), (DAILY, WEEKLY), (1, 0))
        sample = dated[:: len(dated) // 500 + 1].tolist()
        # One post in two is enough: a project's blog has essays between its releases.
        return float(max(by_pace, min(1, 2 * np.mean([self._is_news(page) for page in sample]))))

    def _is_news(self, page: int) -> bool:
        url = self.pages.urls[page]
        folders = url.rstrip("/").rpartition("/")[0].replace("blog", "")
        is_filed = NEWS.within(folders) or _DAY_IN_ADDRESS.search(url)
        return bool(
            self.roles[page] == Role.NEWS or is_filed or _RELEASE.search(f"{self.pages.titles[page]} {folders}")
        )

    @cached_property
    def _main_links(self) -> csr_array:
        return self.links(self.graph.in_main)
