"""What every section can consult when it chooses: the site's shared models, and the visit so far."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache
from msgspec import Struct

from recommender.arrays import NOTHING, Ints, Rows, Vector
from recommender.catalog.page_index import PageIndex
from recommender.models.markov import Counts
from recommender.models.readers import Readers
from recommender.ranking import fallback
from recommender.ranking.blend import Blend, chances, mixed
from recommender.ranking.features import shortlists
from recommender.ranking.queries import Queries
from recommender.settings import Settings

_CACHED = 2048


class SharedModels(Struct, frozen=True, kw_only=True):
    """The part of a snapshot that more than one section uses."""

    pages: PageIndex
    links: Rows  # by a page's own number, since an alias may have other links than its canonical page
    traversals: Counts
    blend: Blend
    busiest: Ints  # the most visited pages, public or not
    readers: Readers


class Context:
    """One snapshot with the settings under which it is served."""

    def __init__(self, models: SharedModels, settings: Settings, labels: Mapping[str, str]) -> None:
        self.models, self.pages, self.settings, self.labels = models, models.pages, settings, labels
        self.own_numbers, self.numbers = self.pages.numbers(), self.pages.merged_numbers()
        self._cache: LRUCache[Hashable, Any] = LRUCache(_CACHED)
        self._lock = threading.RLock()  # the dashboard asks from several threads

    def cached[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Remember what `make` returns. It must not refer to this context, or a replaced snapshot would linger."""
        with self._lock:
            if key not in self._cache:
                self._cache[key] = make()
            found: T = self._cache[key]
        return found

    def address(self, page: int) -> str:
        return self.pages.hrefs.get(page, self.pages.urls[page])

    def links_of(self, url: str) -> Vector:
        """A page's links. An alias that has none, such as a redirect, has those of the page that it stands for."""
        if url not in self.numbers:
            return NOTHING
        links = self.models.links.row(self.own_numbers[url])
        return links if len(links.pages) else self.models.links.row(self.numbers[url])


class Visit:
    """The visit so far. `trail` ends with the current page, and `visitor` is given only for a remembered one.

    `read` has the times, in seconds since 1970, at which the server last saw pages of the trail.
    """

    def __init__(
        self, context: Context, trail: Sequence[str], visitor: int | None = None, read: Mapping[str, float] = {}
    ) -> None:
        self.trail, self.visitor, self.read = trail, visitor, read
        self.steps = [context.numbers.get(url, url) for url in trail]  # a page with no number stays a URL
        self.seen = {page for page in self.steps if isinstance(page, int)}
        self.current = context.numbers.get(trail[-1])
        self.links = context.links_of(trail[-1])
        self.offered: dict[str, list[int]] = {}  # the pages in the sections before this one, by their ids
        self.hurried = False  # a page is waiting, so there is no time for the network
        self._models = context.models

    def unseen(self, pages: Iterable[int]) -> Iterator[int]:
        """Those of `pages` that are public and not in the trail."""
        return (page for page in pages if page not in self.seen and page in self._models.pages.titles)

    def scores(self) -> Vector:
        """The ranker's score for the next page, among the pages that are not in the trail, public or not."""
        blend = self._models.blend
        network, trust = blend.training.network, blend.training.trust
        if network is None or self.hurried:
            return self._fallback()
        learned = chances(network, shortlists(blend.signals, Queries.one(self.steps, self.visitor)))
        return learned if trust == 1 else mixed(learned, self._fallback(), trust)

    def _fallback(self) -> Vector:
        scores = fallback.scores(self._models.traversals, fallback.recent(self.steps), self.links)
        return scores.without(np.fromiter(self.seen, int))
