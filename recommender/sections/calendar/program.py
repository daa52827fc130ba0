"""The upcoming events of a site's public pages, without duplicates."""

import hashlib
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct

from recommender.catalog.events.event import Event, moment_of
from recommender.catalog.page import Page
from recommender.catalog.page_index import Numbers, PageIndex
from recommender.models.interest import Ratings
from recommender.models.popularity import mean_interest

MAX_ENTRIES = 2000  # the soonest
_FAVOURITES = 3  # pages
_COMPARED = 20  # events of one name on one day


class ProgramEntry(Struct, frozen=True, array_like=True, gc=False):
    id: str
    page: int  # the event's own page, or else the one that lists it
    source: int  # the page whose words these are
    name: str
    start: str
    end: str
    place: str
    over: float  # when it stops being a coming event, in seconds since 1970
    is_favourite: bool  # its page is one of the few that visitors read with most interest


class _Mention(NamedTuple):
    event: Event
    source: int
    page: int
    event_count: int  # the events on the source


def fit_program(
    announcing: Iterable[Page], pages: PageIndex, find_favourites: Callable[[set[int]], Container[int]]
) -> tuple[list[ProgramEntry], list[int]]:
    """Return the upcoming events, soonest first, and the pages that say anything of them."""
    now, records = time.time(), {page.url: page for page in announcing if page.events and page.public}
    mentions = list(_mentions(records.values(), pages, now))
    sources, mentions = sorted({one.source for one in mentions}), _deduplicated(mentions)
    coming = [one for one in mentions if not one.event.cancelled and one.event.over > now]
    if not coming:
        return [], sources
    favourites = find_favourites({one.page for one in coming})
    namesakes: Counter[str] = Counter()
    entries = []
    for event, source, page, _ in sorted(coming, key=lambda one: (one.event.start, one.event.name))[:MAX_ENTRIES]:
        # Without the time and the place, so that a calendar app takes a change in them for an update.
        identity = f"{pages.urls[page]}\n{event.start[:10]}\n{_words(event.name)}"
        namesakes[identity] += 1
        digest = hashlib.blake2b(f"{identity}\n{namesakes[identity]}".encode(), digest_size=10).hexdigest()
        # A name taken from the page's title has the site's name in it.
        name = pages.titles[source] if event.name == records[pages.urls[source]].title else event.name
        entries.append(
            ProgramEntry(
                digest, page, source, name, event.start, event.end, event.place, event.over, page in favourites
            )
        )
    return entries, sources


def best_rated(ratings: Ratings, size: int, candidates: set[int]) -> list[int]:
    """Return the best rated pages. They must stand out from the other half, or every event would be highlighted."""
    interest, is_liked = mean_interest(ratings, size)
    ranked = sorted(candidates, key=lambda page: (-interest[page], page))
    usual = interest[ranked[len(ranked) // 2]]
    return [page for page in ranked[:_FAVOURITES] if is_liked[page] and interest[page] > usual]


def _mentions(announcing: Iterable[Page], pages: PageIndex, now: float) -> Iterator[_Mention]:
    numbers = Numbers(pages)
    recent = (datetime.fromtimestamp(now, UTC) - timedelta(days=2)).date().isoformat()
    for page in announcing:
        source = numbers[page.url]
        # An alias's words may be out of date.
        if pages.public[source] and pages.urls[source] == page.url:
            for event in page.events:
                own = numbers.get(event.url, source)
                if max(event.start, event.end) >= recent:
                    yield _Mention(event, source, own if pages.public[own] else source, len(page.events))


def _deduplicated(mentions: list[_Mention]) -> list[_Mention]:
    """Drop repeats. An event's own page wins, since a listing may not have heard of a new time or a cancellation."""
    own_days = {(one.page, one.event.start[:10]) for one in mentions if one.page == one.source}
    lone = {one.page for one in mentions if one.page == one.source and one.event_count == 1}
    kept: dict[tuple[str, str], list[_Mention]] = defaultdict(list)
    for one in sorted(mentions, key=lambda one: (one.page != one.source, one.event_count, -len(one.event.start))):
        day = one.event.start[:10]
        if one.page != one.source and (one.page, day) in own_days:
            continue
        rivals = kept[day, _words(one.event.name)]
        if not any(_is_same_event(one, rival, lone) for rival in rivals[-_COMPARED:]):
            rivals.append(one)
    return [one for rivals in kept.values() for one in rivals]


def _is_same_event(one: _Mention, other: _Mention, lone: set[int]) -> bool:
    """Whether two mentions with one name and day are of the same event."""
    if one.source == other.source:
        return False
    places = _words(one.event.place), _words(other.event.place)
    if {one.page, other.page} <= lone and places[0] not in places[1] and places[1] not in places[0]:
        return False
    times = {one.event.start[11:16], other.event.start[11:16]} - {""}
    return len(times) < 2 or moment_of(one.event.start) == moment_of(other.event.start)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
