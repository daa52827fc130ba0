"""Keeps the collection up to date with the sites' catalogs."""

import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ada_url import URL

from recommender.catalog import words
from recommender.catalog.page import Page
from recommender.library.collection import Collection, Entry, Place
from recommender.site import Site, without_www
from recommender.store import catalog
from recommender.store.redis.connection import SiteStore
from recommender.urls import UrlRules, clean

TITLE_COUNT = 3  # a word of the title counts as so many of the text

_bag = lru_cache(4096)(words.bag)  # every page repeats the menu


class Source(NamedTuple):
    site: Site
    store: SiteStore
    rules: UrlRules


class Library:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources = {without_www(source.site.name): source for source in sources}
        self._versions: dict[str, int] = {}
        self._fetched: dict[Place, Entry | Place | None] = {}  # a page, where it redirects to, or neither
        self._link_texts: dict[Place, bytes] = {}
        self._collection = Collection({}, {}, frozenset())
        self._restricted: set[str] = set()
        self._is_stale = False
        self._lock = threading.Lock()

    def current(self) -> Collection:
        """Read what has changed in Redis. It may be called from several threads."""
        with self._lock:
            for source in self._sources.values():
                self._catch_up(source)
            if self._is_stale:
                self._collection = Collection(
                    self._fetched, self._link_texts, frozenset(self._restricted), self._collection
                )
                self._is_stale = False
            return self._collection

    def _catch_up(self, source: Source) -> None:
        name, store = source.site.name, source.store
        if catalog.version(store) == self._versions.get(name):
            return
        gate = catalog.gate(store)
        if name in self._versions and (changes := catalog.changed_since(store, self._versions[name])):
            (version, urls), pages = changes, catalog.find(store, changes[1])
        else:
            version, urls = catalog.version(store), [url for site, url in self._fetched if site == name]
            pages = list(catalog.load(store).values())
        # The login may have been added or removed while the pages were read.
        (self._restricted.discard if gate == catalog.gate(store) == "" else self._restricted.add)(name)
        self._is_stale = True
        for url in urls:
            self._fetched.pop(Place(name, url), None)
        for page in pages:
            if source.site.covers(page.url):
                self._add(source.site, page)
        self._versions[name] = version

    def _add(self, site: Site, page: Page) -> None:
        place = Place(site.name, page.url)
        if not page.public:
            self._fetched[place] = Place(site.name, page.same_as) if page.same_as else None
            return
        text = page.about.words + words.bag(page.title) * TITLE_COUNT
        outward = tuple(self._outward(page))
        self._fetched[place] = Entry(page.title, page.href or page.url, text, page.changed, page.edits, outward)
        for link in page.links:
            if link.in_main and not link.acts and link.url.startswith("/") and site.covers(link.url):
                self._link_texts.setdefault(Place(site.name, link.url), _bag(link.text))

    def _outward(self, page: Page) -> Iterator[Place]:
        for link in page.links:
            if link.in_main and URL.can_parse(link.url):
                source = self._sources.get(without_www(URL(link.url).hostname))
                if source and (url := clean(link.url, source.rules)):
                    yield Place(source.site.name, url)
