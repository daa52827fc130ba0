"""Finding the pages that are reachable from the home page and sitemaps, nearest first, by stored links. No I/O."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from recommender.catalog.page import Note, Refusal
from recommender.urls import shape_of

MAX_DEPTH = 100
MAX_SERIES = 50  # links in a row between pages that differ only in numbers, as a calendar's months do
MAX_VARIANTS = 1000  # queries on one path
MAX_REPEATS = 3  # of one segment in a path, as a wrong relative link makes
MENU_COST = 3  # of a link in a menu or a sitemap, where one in the main content costs 1
# The end of a later page of a listing. Without the word in its group, the number may as well be a story's.
PAGE_NUMBER = re.compile(r"(?:[/?&_-](page[sd]?|pagina|seite|offset|start)[=/_-]?|[/?&]p[=/]?|/)\d+(?:/|\.html?)?$")


class Route(NamedTuple):
    """How a page was reached."""

    cost: int = 0
    source: str = ""
    depth: int = 0
    series: int = 0


@dataclass(eq=False)
class Reach:
    notes: Mapping[str, Note]
    why_blocked: Callable[[str], str]
    is_given_up: Callable[[str, str], bool]
    is_wanted: Callable[[str], bool]  # even once `most` are reached
    most: int
    exits: set[str]  # the logout pages, beginning with those that an earlier search found
    pages: dict[str, Route] = field(default_factory=dict)
    given_up: set[str] = field(default_factory=set)  # linked, but not worth a fetch
    blocked: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    _actions: set[str] = field(default_factory=set)
    _linked: set[str] = field(default_factory=set)
    _seeds: set[str] = field(default_factory=set)
    _variants: Counter[str] = field(default_factory=Counter)

    def start(self, roots: Mapping[str, str], *, seeds: bool = False) -> list[str]:
        """Add pages that need no link, and all that they lead to. Return the pages that are new."""
        if seeds:
            self._seeds.update(roots)
        self._linked.update(roots)
        found, route = [], Route(0 if seeds else MENU_COST)
        for page, spelling in roots.items():
            if spelling:
                self.spellings[page] = spelling
            if page not in self.pages and self._admit(page, route):
                found.append(page)
        return found + self.spread(found)

    def would_start(self, page: str) -> bool:
        return not self.acts(page) and not self.why_blocked(page)

    def reroute(self, page: str, source: str) -> bool:
        """Reach a page from another source, or from none. It fails if the source is itself reached through the page."""
        above = source
        while above and above != page and above in self.pages:
            above = self.pages[above].source
        if above or page not in self.pages:
            return False
        self.pages[page] = self.pages[page]._replace(source=source)
        return True

    def spread(self, pages: Iterable[str]) -> list[str]:
        """Follow the links of pages that are already reached. Return the pages that are new."""
        found, order = [], count()
        waiting = sorted((cost, next(order), page, leads) for page in pages for cost, leads in self._expand(page))
        while waiting:
            cost, _, page, leads = heapq.heappop(waiting)
            route, shape = self.pages[page], shape_of(page)
            for lead in leads:
                if lead in self.pages or lead in self.given_up:
                    continue
                if self.is_given_up(lead, page) and not self.why_blocked(lead):
                    self.given_up.add(lead)
                    continue
                onward = Route(cost, page, route.depth + 1, route.series + 1 if shape_of(lead) == shape else 0)
                if self._admit(lead, onward, self._trap(lead, onward)):
                    found.append(lead)
                    for further, its_leads in self._expand(lead):
                        heapq.heappush(waiting, (further, next(order), lead, its_leads))
        return found

    def _expand(self, page: str) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Record a page's links. Yield those of its content and those of its menus, each with its cost."""
        if (note := self.notes.get(page)) is None:
            return
        self.exits.update(note.exits)
        self._actions.update(note.actions)
        self.spellings.update(note.spellings)
        self._linked.update(note.leads)
        cost, content = self.pages[page].cost, note.content
        yield cost + (not note.refusal), content
        yield cost + MENU_COST, note.leads[len(content) :]

    def acts(self, page: str) -> bool:
        """Whether the links seen so far show that fetching a page acts.

        A sitemap, a redirect or an ordinary link outweighs all but a logout link: /posts/5 is both shown and deleted,
        and a form's "cancel" leads back to its product.
        """
        suspect = page in self.exits or (page in self._actions and page not in self._linked)
        return suspect and page not in self._seeds

    def acting(self) -> set[str]:
        return set(filter(self.acts, self.exits | self._actions))

    def _trap(self, page: str, route: Route) -> str:
        path, _, query = page.partition("?")
        words = Counter(segment for segment in path.split("/") if segment and not segment.isdigit())
        endless = (
            route.depth > MAX_DEPTH
            or route.series > MAX_SERIES
            or max(words.values(), default=0) > MAX_REPEATS
            or (query and self._variants[path] >= MAX_VARIANTS)
        )
        return Refusal.TRAP if endless else ""

    def _admit(self, page: str, route: Route, refusal: str = "") -> bool:
        refusal = Refusal.ACTS if self.acts(page) else refusal
        is_full = route.source and len(self.pages) >= self.most and not self.is_wanted(page)
        refusal = refusal or (Refusal.FULL if is_full else self.why_blocked(page))
        if refusal:
            if len(self.blocked) < self.most:
                self.blocked[page] = refusal
            return False
        self.blocked.pop(page, None)
        self.given_up.discard(page)
        self.pages[page] = route
        if "?" in page:
            self._variants[page.partition("?")[0]] += 1
        return True
