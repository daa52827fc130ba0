"""Suggestions from a snapshot and the visit so far, with no I/O: it runs on the proxy's event loop."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from recommender.arrays import Vector
from recommender.sections import for_you, news, prefetch
from recommender.sections import next as next_pages
from recommender.sections.calendar.choice import Calendar, Listing
from recommender.sections.map.explorer import Explorer
from recommender.sections.next import Choice
from recommender.sections.pins import Pins
from recommender.sections.reasons import wording
from recommender.settings import Settings
from recommender.snapshot import Snapshot

CACHED_PAGES = 4096
CACHED_VISITORS = 1024


class Item(Struct, frozen=True):
    url: str
    title: str
    reason: str


class Section(Struct, frozen=True):
    id: str
    items: Sequence[Item | Listing]


class Ranked(Struct, frozen=True):
    url: str
    score: float
    public: bool


class Suggester:
    def __init__(self, snapshot: Snapshot, settings: Settings) -> None:
        self.gate = snapshot.gate
        self._snapshot = snapshot
        self._settings = settings
        self._own_numbers = snapshot.pages.numbers()
        self._numbers = snapshot.pages.merged_numbers()
        self.explorer = Explorer(snapshot, self._own_numbers, self._numbers)
        self.calendar = Calendar(snapshot, settings.labels)
        self._popular: list[int] = snapshot.popular.tolist()
        from_home = next_pages.links_of(snapshot, self._own_numbers.get("/")).pages
        self._home_links: list[int] = from_home[snapshot.pages.public[from_home]].tolist()
        self._pins = Pins(snapshot, settings.pin)
        # Not lru_cache on a method: its reference cycle would keep each replaced snapshot in memory.
        self._plain: dict[int | None, tuple[Item, ...]] = {}
        self._prospects = lru_cache(CACHED_VISITORS)(lambda visitor: for_you.prospects(snapshot, visitor))

    def sections(
        self, trail: Sequence[str], visitor: int | None = None, read: Mapping[str, float] | None = None
    ) -> list[Section]:
        """`trail` ends with the current page. `visitor` is given only for a remembered visitor.

        `read` has the times at which pages of the trail were last seen, in seconds since 1970.
        """
        if not trail:
            return []
        seen = set(map(self._numbers.get, trail))
        following = self._pins.lead(self._next(trail, seen, visitor), seen, self._settings.suggestions)
        sections = {"next": following}
        if visitor is not None:
            sections["for-you"] = self._for_you(visitor, seen, following)
        sections["news"] = self._news(trail[-1], seen, visitor, read or {})
        sections["map"] = self.explorer.nearby(trail, self._settings.suggestions)
        filled = [Section(name, self._items(choices)) for name, choices in sections.items() if choices]
        events = self.calendar.of(visitor, self._settings.suggestions)
        return [*filled, Section("calendar", events)] if events else filled

    def plain(self, page: str) -> Sequence[Item]:
        """The `next` section of one page, the same for everyone. A page waits for it, so the fallback ranks."""
        # By number, so that all unknown pages share one entry.
        key = self._own_numbers.get(page)
        items = self._plain.pop(key, None)
        if items is None:
            seen = {self._numbers.get(page)}
            choices = self._next([page], seen, None, blended=False)
            items = tuple(self._items(self._pins.lead(choices, seen, self._settings.suggestions)))
            if len(self._plain) >= CACHED_PAGES:
                del self._plain[next(iter(self._plain))]
        self._plain[key] = items
        return items

    def to_prefetch(self, page: str) -> list[str]:
        return self._addresses(prefetch.to_prefetch(self._snapshot, self._numbers.get(page), self._settings))

    def to_mark(self, trail: Sequence[str]) -> list[str]:
        current, seen = self._numbers.get(trail[-1]), set(map(self._numbers.get, trail))
        return self._addresses(prefetch.to_mark(self._snapshot, current, self._locate(trail)[1], seen))

    def is_public(self, page: str) -> bool:
        return self._own_numbers.get(page) in self._snapshot.pages.titles

    def ranking(self, trail: Sequence[str], visitor: int | None, top: int) -> list[Ranked]:
        """The `next` section before the public filter. The most visited pages fill a short list, with a score of 0."""
        pages = self._snapshot.pages
        best = next_pages.scores(self._snapshot, *self._locate(trail), visitor).best(top).as_dict() if trail else {}
        taken = {*best, *map(self._numbers.get, trail)}
        best |= dict.fromkeys(_first(top - len(best), self._snapshot.busiest.tolist(), taken), 0.0)
        return [Ranked(pages.urls[page], score, bool(pages.public[page])) for page, score in best.items()]

    def _next(
        self, trail: Sequence[str], seen: Set[int | None], visitor: int | None, *, blended: bool = True
    ) -> list[Choice]:
        snapshot, limit = self._snapshot, self._settings.suggestions
        steps, links = self._locate(trail)
        recent = next_pages.recent(steps)
        if blended:
            pages, values = next_pages.scores(snapshot, steps, links, visitor)
        else:
            pages, values = next_pages.fallback_scores(snapshot, steps, links)
        public = snapshot.pages.public[pages]
        best = Vector(pages[public], values[public]).best(limit).pages.tolist()
        earlier = [page for page in recent[:-1] if page is not None] if visitor is not None else []
        choices = next_pages.explain(snapshot, best, recent[-1], links, earlier)
        if len(best) < limit:
            popular = _first(limit - len(best), (page for page in self._popular if page not in best), seen)
            choices += [Choice(page, "reason_popular") for page in popular]
        return choices or [Choice(page, "reason_home") for page in _first(limit, self._home_links, seen)]

    def _for_you(self, visitor: int, seen: Set[int | None], following: Sequence[Choice]) -> list[Choice]:
        limit = self._settings.suggestions
        predicted, overall = self._prospects(visitor)
        if choices := [choice for choice in predicted if choice.page not in seen]:
            return choices[:limit]
        shown = {choice.page for choice in following}
        pages = _first(limit, (page for page in overall if page not in shown), seen)
        return [Choice(page, "reason_interesting") for page in pages]

    def _news(self, page: str, seen: Set[int | None], visitor: int | None, read: Mapping[str, float]) -> list[Choice]:
        numbers, settings = self._numbers, self._settings
        times = {numbers[url]: read[url] for url in sorted(read, key=read.__getitem__) if url in numbers}
        reader = news.Reader(visitor, numbers.get(page), seen, times)
        found = news.choices(self._snapshot, reader, time.time(), settings.news_days)
        return list(islice(found, settings.suggestions))

    def _addresses(self, numbers: Iterable[int]) -> list[str]:
        pages = self._snapshot.pages
        return [pages.hrefs.get(page, pages.urls[page]) for page in numbers]

    def _locate(self, trail: Sequence[str]) -> tuple[list[int | str], Vector]:
        """The trail's numbers, where it has them, and the current page's links."""
        links = next_pages.links_of(self._snapshot, self._own_numbers.get(trail[-1]))
        return [self._numbers.get(url, url) for url in trail], links

    def _items(self, choices: Sequence[Choice]) -> list[Item]:
        pages = self._snapshot.pages
        uses = Counter(pages.titles[choice.page] for choice in choices)
        items = []
        for page, reason, named in choices:
            url, title = pages.urls[page], pages.titles[page]
            items.append(
                Item(
                    pages.hrefs.get(page, url),
                    title if uses[title] == 1 else f"{title} ({url})",
                    wording(reason, self._settings.labels, "" if named is None else pages.titles[named]),
                )
            )
        return items


def _first(count: int, pages: Iterable[int], seen: Set[int | None]) -> list[int]:
    return list(islice((page for page in pages if page not in seen), count))
