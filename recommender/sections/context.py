"""The models that sections share, and one snapshot with the settings and caches under which it is served."""

import copy
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Self

import numpy as np
from cachetools import LRUCache
from msgspec import Struct

from recommender.arrays import NOTHING, Ints, Rows, Vector
from recommender.catalog.page_index import Numbers, PageIndex
from recommender.content.model import Content
from recommender.models.markov import Counts
from recommender.models.pearson import Readers
from recommender.ranking.ranker import Ranker
from recommender.sections.access import Access
from recommender.sections.rules import NO_RULES, PageRules, Rules, today
from recommender.settings import Settings

_CACHED = 4096


class SharedModels(Struct, frozen=True, kw_only=True):
    """The part of a snapshot that more than one section uses."""

    pages: PageIndex
    content: Content
    links: Rows  # by a page's own number, since an alias may have other links than its canonical page
    traversals: Counts
    ranker: Ranker
    busiest: Ints  # the most visited pages, public or not
    readers: Readers


class Context:
    """One snapshot with the settings under which it is served."""

    def __init__(self, models: SharedModels, settings: Settings, labels: Mapping[str, str]) -> None:
        self.models, self.pages, self.settings, self.labels = models, models.pages, settings, labels
        self.numbers, self.rules = Numbers(self.pages), Rules(self.pages, settings.rules)
        self.access: Access | None = None  # one visitor's, behind a login
        self._indexes: dict[Hashable, Any] = {}
        self._answers: LRUCache[Hashable, Any] = LRUCache(_CACHED)
        self._lock = threading.RLock()  # the dashboard asks from several threads

    def limited(self, access: Access) -> Self:
        """Return a twin for one visitor behind a login. It shares the indexes, but no cached list."""
        twin = copy.copy(self)
        twin.access, twin._answers = access, LRUCache(_CACHED)
        return twin

    def may_name(self, page: int) -> bool:
        """Whether a page is public, and not known to be refused to this visitor."""
        return page in self.pages.titles and (self.access is None or self.access.may_name(page))

    def admits(self, page: int, *texts: str) -> bool:
        """The last test of what an answer is about to show. Behind a login, it costs the site a request."""
        return self.access is None or self.access.admits(page, *texts)

    def cached[T](self, key: Hashable, make: Callable[[], T], *, one_of_many: bool = False) -> T:
        """Remember what `make` returns. It must not refer to this context, or a replaced snapshot would linger.

        What is `one_of_many`, such as one for each page, is forgotten when it has long been unused.
        """
        cache = self._answers if one_of_many else self._indexes
        with self._lock:
            if key not in cache:
                cache[key] = make()
            found: T = cache[key]
        return found

    def expired(self) -> int:
        """The number of pages that have expired by now. It is part of the key of a cached list."""
        expires = self.models.content.expires
        times = self.cached("expiry", lambda: np.sort(expires[expires < np.inf]))
        return int(times.searchsorted(time.time(), "right"))

    def rules_on(self, url: str, page: int | None) -> PageRules:
        """The rules that hold today at an address, which stands for `page` if the models know it."""
        if not self.settings.rules or not (numbers := self.rules.matching(url, page)):
            return NO_RULES
        day = today()
        return self.cached((Rules, numbers, day), lambda: self.rules.combined(numbers, day), one_of_many=True)

    def address(self, page: int) -> str:
        return self.pages.hrefs[page] if page in self.pages.hrefs else self.pages.urls[page]

    def links_of(self, url: str) -> Vector:
        """A page's links. An alias that has none, such as a redirect, has those of the page that it stands for."""
        if (own := self.pages.urls.number(url)) is None:
            return NOTHING
        links = self.models.links.row(own)
        return links if len(links.pages) else self.models.links.row(self.pages.merged[own])
