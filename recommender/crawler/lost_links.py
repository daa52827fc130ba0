"""What becomes of a page that loses its link.

One that newer pages pushed off a listing is archived, and needs no link any more. For any other, the listings that may
have gained the link since their last fetch are fetched again, and only then can it be withdrawn.
"""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from recommender.catalog.page import Note, Page
from recommender.crawler.reach import PAGE_NUMBER
from recommender.crawler.state import CrawlState
from recommender.crawler.token_bucket import TokenBucket
from recommender.urls import shape_of
from recommender.view import DAY_SECONDS

MAX_LOOKS = 16  # for one page
LOOKS_PER_MINUTE = 6
_LINKS_PER_LOOK = 200  # a longer listing counts as several looks
_MAX_WAIT_SECONDS = DAY_SECONDS  # for a turn to look


class LostLinks:
    def __init__(self, state: CrawlState) -> None:
        self._state = state
        # For each page whose link is sought, the page that dropped it.
        self._sought = {page: state.home for page, note in state.notes.items() if note.sought}
        self._tried: set[str] = set()  # for the first of those. A fetch that fails leaves no note.
        self._bucket = TokenBucket(2 * MAX_LOOKS, LOOKS_PER_MINUTE)

    def __len__(self) -> int:
        return len(self._sought)

    def observe(self, url: str, old: Note | None) -> None:
        """Deal with the links that a page has gained and lost since its `old` note."""
        state = self._state
        if not state.is_public(url):
            return
        note = state.notes[url]
        for page in self._sought.keys() & note.leads:
            if state.reach.reroute(page, url):
                self._end(page)
        if old is None:
            return
        dropped = set(old.leads).difference(note.leads)
        if dropped and note.listing and not set(note.leads) <= set(old.leads):
            stories = [page for page in dropped if state.is_public(page) and not state.notes[page].archived]
            state.archive(stories, partial(self._is_pushed_off, url, old))
        self.seek(dropped, url)

    def seek(self, pages: Iterable[str], source: str = "") -> None:
        """Look for other links to the pages that `source` no longer leads to, or that only a sitemap did."""
        state, lost = self._state, []
        for page in pages:
            route = state.reach.pages.get(page)
            if route is None or route.source not in (source, "") or page in state.seeds or page in self._sought:
                continue
            if not state.is_public(page):
                state.is_stale |= page not in state.listed
                continue
            state.reach.reroute(page, "")
            if not (
                state.notes[page].archived or any(self._links(place, page) for place in self._places(page, source))
            ):
                self._sought[page] = source
                lost.append(page)
        state.set_sought(lost, time.time())

    def next_page(self) -> str | None:
        """Return a listing to fetch now. A page for which none is left is let go."""
        state = self._state
        while self._sought:
            page, source = next(iter(self._sought.items()))
            route = state.reach.pages.get(page)
            if state.is_public(page) and route and not route.source and not state.notes[page].archived:
                since = state.notes[page].sought
                places = (place for place in self._places(page, source) if place not in self._tried)
                place = next((place for place in places if state.notes[place].checked < since), None)
                if place and self._bucket.has_room():
                    self._bucket.spend(1 + len(state.notes[place].leads) // _LINKS_PER_LOOK)
                    self._tried.add(place)
                    return place
                if place and time.time() < since + _MAX_WAIT_SECONDS:
                    return None
                state.is_stale |= page not in state.listed
            self._end(page)
        return None

    def give_up(self) -> None:
        """Let go of every page, since all listings have just been fetched."""
        self._state.is_stale = True
        self._state.set_sought(self._sought, 0)
        self._sought = {}

    def _end(self, page: str) -> None:
        if page == next(iter(self._sought)):
            self._tried.clear()
        del self._sought[page]
        self._state.set_sought([page], 0)

    def _links(self, place: str, page: str) -> bool:
        return page in self._state.notes[place].leads and self._state.reach.reroute(page, place)

    def _places(self, page: str, source: str) -> list[str]:
        """Return the pages that are likeliest to link to a page: listings first, and its own links before others."""
        state, notes = self._state, self._state.notes
        near = dict.fromkeys(lead for one in (page, source or state.home) if one in notes for lead in notes[one].leads)
        places = (one for one in near if one not in (page, source) and state.is_public(one) and notes[one].content)
        likely = (one for one in places if notes[one].listing or not notes[one].published)
        return sorted(likely, key=lambda one: not notes[one].listing)[:MAX_LOOKS]

    def _is_pushed_off(self, listing: str, old: Note, page: Page) -> bool:
        """Whether a page that made way for another is likely to stand in an archive."""
        note = self._state.notes[page.url]
        if note.listing:
            return False
        if note.published or page.about.date:
            return True
        return page.url in old.content and any(map(self._is_paginated, (listing, *self._own_listings(page.url))))

    def _own_listings(self, page: str) -> Iterator[str]:
        """Yield the listings that a page links to, and that list pages from its folder."""
        notes, folder = self._state.notes, _folder(page)
        listings = (lead for lead in notes[page].leads if lead in notes and notes[lead].listing)
        return (one for one in listings if folder in map(_folder, islice(notes[one].content, _LINKS_PER_LOOK)))

    def _is_paginated(self, listing: str) -> bool:
        notes, first = self._state.notes, PAGE_NUMBER.sub("", listing).rstrip("/")
        # A bare number may be a story's, so the page that it names must be a listing too.
        return any(
            lead[: number.start()].rstrip("/") == first and (number[1] or (lead in notes and notes[lead].listing))
            for lead in notes[listing].leads
            if lead.startswith(first) and (number := PAGE_NUMBER.search(lead))
        )


def _folder(page: str) -> str:
    return shape_of(page.rstrip("/").rpartition("/")[0])
