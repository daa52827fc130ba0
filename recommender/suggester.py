"""Suggestions from a snapshot and the visit so far, with no I/O: it runs on the proxy's event loop."""

import copy
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from itertools import islice
from typing import Self

from cachetools import LRUCache
from msgspec import UNSET, Struct
from msgspec.structs import replace

from recommender.masking.pages import OpenPages, masked
from recommender.sections import labels_in
from recommender.sections.access import REFUSED, Access, PageWords
from recommender.sections.base import Section
from recommender.sections.cards import ConfirmedPrices, cards
from recommender.sections.choices import PINNED, Item
from recommender.sections.context import Context
from recommender.sections.map.section import Map
from recommender.sections.next.section import Next
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.translations import language_of

CACHED_PAGES = 4096


class ShownSection(Struct, frozen=True):
    id: str
    items: Sequence[Item]


class Ranked(Struct, frozen=True):
    url: str
    score: float
    public: bool


class Suggester:
    def __init__(self, snapshot: Snapshot, settings: Settings, prices: ConfirmedPrices | None = None) -> None:
        """Without `prices`, those of the snapshot are taken as current."""
        self.snapshot = snapshot
        self._prices = prices
        self.context = Context(snapshot, settings, labels_in("en", settings.labels))
        self._plain: LRUCache[Hashable, Sequence[Item]] = LRUCache(CACHED_PAGES)
        self.sections(["/"])  # sections build their indexes at first use, and no visitor should wait for that

    @property
    def is_behind_login(self) -> bool:
        """Whether the crawl may have seen more than a stranger does. A visitor must then get a `limited` twin."""
        return self.snapshot.gate != ""

    def limited(self, fetched: Callable[[int], PageWords | None] = lambda _: REFUSED) -> tuple[Self, Access]:
        """Return a twin that names only the pages which one visitor can open, and its `Access`."""
        twin, access = copy.copy(self), Access(self.snapshot.pages, fetched)
        twin.context, twin._plain = self.context.limited(access), LRUCache(1)
        return twin, access

    def name_of(self, page: str) -> str:
        """Return the name by which the models know a cleaned page, which may be a masked one."""
        numbers = self.context.numbers
        if page in numbers:
            return page
        opened = OpenPages({path} if self.is_public(path := page.partition("?")[0]) else ())
        name = masked(page, self.context.settings.url_rules(), opened)
        return name if name in numbers else page

    def language_on(self, page: str | None, declared: str = "") -> str:
        """Return the language of the labels on a page: as the browser or the crawler read it, or else the site's."""
        known = self.snapshot.pages.language(self.context.numbers.get(page or "", -1), declared)
        return language_of(known, self.context.settings.locale)

    def speaking(self, language: str) -> Self:
        """Return a twin that gives its reasons in a language. It shares all that is cached."""
        if language == "en":
            return self
        twin = copy.copy(self)
        twin.context = copy.copy(self.context)
        twin.context.labels = labels_in(language, self.context.settings.labels)
        return twin

    def section[S: Section](self, kind: type[S]) -> S:
        return next(section for section in self.snapshot.sections if isinstance(section, kind))

    def sections(
        self,
        trail: Sequence[str],
        visitor: int | None = None,
        read: Mapping[str, float] = {},
        *,
        missing: bool = False,
        slots: Container[str] = (),
        seed: int | None = None,
        earlier: Sequence[str] = (),
    ) -> list[ShownSection]:
        """Return the sections that have something to show. The page has `slots`; the other arguments are `Visit`'s."""
        if not trail:
            return []
        visit = Visit(self.context, trail, visitor, read, missing=missing)
        visit.seed, visit.earlier, items = seed, earlier, {}
        # In their own order, since one section may avoid the pages of another.
        for section in self.snapshot.sections:
            visit.offered[section.ID] = []
            if self._is_wanted(section) or section.ID in slots:
                items[section.ID] = self._items(section, visit)
        order = dict.fromkeys([*self.context.settings.sections, *items])
        return [ShownSection(name, items[name]) for name in order if items.get(name)]

    def plain(self, page: str) -> Sequence[Item]:
        """Return the `next` section of one page, the same for everyone, for its <noscript>."""
        context = self.context
        rules = Visit(context, [page]).rules.key if context.settings.rules else None
        # All unknown pages under the same rules share one entry.
        own = context.pages.urls.number(page)
        key = context.pages.respelled(page) if own is None else own, context.expired(), rules
        if key not in self._plain:
            visit = Visit(context, [page])
            visit.is_plain = True
            section = self.section(Next)
            self._plain[key] = self._items(section, visit) if self._is_wanted(section) else []
        return self._plain[key]

    def to_prefetch(self, page: str) -> list[str]:
        """There are none behind a login, where each would be fetched twice and a page's header would tell of them."""
        return [] if self.is_behind_login else self.snapshot.odds.to_prefetch(self.context, page)

    def to_mark(self, trail: Sequence[str]) -> list[str]:
        return self.snapshot.odds.to_mark(self.context, Visit(self.context, trail))

    def is_public(self, page: str) -> bool:
        """Whether anyone may open a page, even one that is never suggested."""
        return self.context.numbers.get(page) in self.snapshot.pages.languages

    def ranking(self, trail: Sequence[str], visitor: int | None, top: int) -> list[Ranked]:
        """Predict the next page, public or not. The most visited pages fill a short list, with a score of 0."""
        pages, trail = self.snapshot.pages, [self.name_of(page) for page in trail]
        best = Visit(self.context, trail, visitor).scores.best(top).as_dict() if trail else {}
        taken = {*best, *map(self.context.numbers.get, trail)}
        filling = (page for page in self.snapshot.busiest.tolist() if page not in taken)
        best |= dict.fromkeys(islice(filling, top - len(best)), 0.0)
        return [Ranked(pages.urls[page], score, bool(pages.public[page])) for page, score in best.items()]

    def _is_wanted(self, section: Section) -> bool:
        settings = self.context.settings
        by_default = not isinstance(section, Map) or section.tree.has_shape
        return section.ID in settings.slots or (section.ID in settings.sections if settings.sections else by_default)

    def _items(self, section: Section, visit: Visit) -> list[Item]:
        """Whatever a section chooses, only public pages that are meant for this visitor are shown."""
        choices = section.choose(self.context, visit)
        allowed = (one for one in choices if visit.may_show(one.page, is_pinned=one.reason == PINNED))
        shown = list(cards(self.context, section.ID, allowed))
        visit.offered[section.ID] = [page for page, _ in shown]
        return [item if self._is_current(page, item) else replace(item, price=UNSET) for page, item in shown]

    def _is_current(self, page: int, item: Item) -> bool:
        prices = self._prices
        return item.price is UNSET or prices is None or prices.holds(self.snapshot.pages.urls[page], item.price)
