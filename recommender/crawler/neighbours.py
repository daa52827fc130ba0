"""The pages that a guest fetches around one that was read: a route to it, and its likeliest suggestions. No I/O."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from rapidfuzz.distance import Prefix

from recommender.catalog.page import Link, Refusal
from recommender.crawler.fetcher import MAX_REDIRECTS
from recommender.crawler.state import CrawlState

MAX_ROUTE = 6  # fetches in search of a route
# What a link adds to a page's score.
CONTENT_LINK, MENU_LINK = 1.0, 0.15
BESIDE = 1.2  # the next entry in a list that has the page
ONWARD = 0.5  # shared among the content links of a neighbour
SAME_FOLDER = 1.5  # a factor
_MAX_LINKS = 500  # of a neighbour

type IsWanted = Callable[[str, bool], bool]  # of a page, and whether it is sought as a route


class Neighbourhood:
    """Chooses up to `budget` pages around one, each by all that the fetches before it have shown."""

    def __init__(self, state: CrawlState, page: str, links: Iterable[Link], budget: int, *, route_only: bool) -> None:
        self.budget = budget
        self._state, self.page, self.route_only = state, page, route_only
        self._mentions = Counter(link.url for link in links if link.in_main)
        self._route_fetches = 0
        self._taken = {page}

    def take(self, is_wanted: IsWanted) -> str | None:
        """Return the next page to fetch, of those that `is_wanted`."""
        if not (best := self._best(is_wanted, min(self.budget, 1))):
            return None
        self._route_fetches += self._lacks_route()
        self._taken.update(best)
        self.budget -= 1
        return best[0]

    def in_line(self, is_wanted: IsWanted) -> list[str]:
        return self._best(is_wanted, self.budget)

    def nearest(self, may_fetch: Callable[[str], bool], count: int) -> list[str]:
        """Return the likeliest pages, whether or not they have been fetched."""
        likeliest = map(self._original, self._likeliest(self._original(self.page)))
        return list(islice(filter(may_fetch, likeliest), count))

    def _best(self, is_wanted: IsWanted, count: int) -> list[str]:
        found: dict[str, None] = {}
        page = self._original(self.page)
        route = dict.fromkeys(map(self._original, self._route(page) if self._lacks_route() else ()))
        for other in map(self._original, chain([page], route, () if self.route_only else self._likeliest(page))):
            if len(found) >= count:
                break
            if other not in self._taken and is_wanted(other, other in route):
                found[other] = None
        return list(found)

    def _original(self, page: str) -> str:
        """Follow an alias to the page that it redirects to or names as canonical."""
        notes, reached = self._state.notes, self._state.reach.pages
        for _ in range(MAX_REDIRECTS):
            if note := notes.get(page):
                target = note.leads[0] if note.refusal == Refusal.REDIRECT else note.same_as
                # DokuWiki's start page names as canonical the address that redirects to it.
                is_redirect = not note.refusal and target in notes and notes[target].refusal == Refusal.REDIRECT
                page = target if target in reached and not (is_redirect and notes[target].leads[0] == page) else page
        return page

    def _lacks_route(self) -> bool:
        state, page = self._state, self._original(self.page)
        return self._route_fetches < MAX_ROUTE and state.is_public(page) and page not in state.linked.pages

    def _route(self, page: str) -> list[str]:
        """Return the pages that may join this one to a start page: the folders above it, then where it leads back."""
        notes, linked = self._state.notes, self._state.linked.pages
        path = page.partition("?")[0]
        folders = (path[: at + end] for at in reversed(range(len(path))) if path[at] == "/" for end in (1, 0))
        parents = [one for one in self._leads(page) if one not in linked and page in self._leads(one)]
        back = dict.fromkeys(lead for one in (page, *parents) for lead in self._leads(one))
        menu = set(notes[page].leads).difference(notes[page].content)
        likely = (one for one in back if one in linked or one in menu)
        ranked = sorted(likely, key=lambda one: (one not in menu, one not in linked, -Prefix.similarity(one, page)))
        return [*(folder for folder in folders if folder in linked), *ranked]

    def _likeliest(self, page: str) -> Iterator[str]:
        """Yield what the page links to, what stands beside it in lists, and what those link to, best first."""
        notes, scores = self._state.notes, defaultdict[str, float](float)
        if page not in notes:
            return
        content = set(notes[page].content)
        for lead in notes[page].leads:
            scores[lead] = CONTENT_LINK + math.log(self._mentions[lead] or 1) / 4 if lead in content else MENU_LINK
        route = self._state.linked.pages.get(page)
        for other in dict.fromkeys(map(self._original, [*scores, route.source if route else ""])):
            listed = notes[other].content[:_MAX_LINKS] if other in notes and other != page else ()
            own_place = listed.index(page) if page in listed else None
            for place, lead in enumerate(listed):
                beside = 0 if own_place is None else BESIDE / math.sqrt(abs(place - own_place) or 1)
                scores[lead] += max(beside if notes[other].listing else beside / 4, ONWARD / len(listed))
        folder = _folder(page)
        waiting = [
            (-score * (SAME_FOLDER if one.startswith(folder) else 1), place, one)
            for place, (one, score) in enumerate(scores.items())
        ]
        heapq.heapify(waiting)
        while waiting:
            yield heapq.heappop(waiting)[2]

    def _leads(self, page: str) -> tuple[str, ...]:
        return note.leads if (note := self._state.notes.get(page)) else ()


def _folder(page: str) -> str:
    """Return what pages of one folder begin with. A wiki's folders are namespaces, as in `?id=team:holidays`."""
    return page[: max(page.rstrip("/").rfind("/"), page.rfind(":")) + 1]
