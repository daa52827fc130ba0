"""Finding the events of one page, and reporting dates that are too ambiguous to make an event of."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from msgspec.structs import replace

from recommender.catalog.document import Document, tidy
from recommender.catalog.events import cues, marked
from recommender.catalog.events.clock import find_hours
from recommender.catalog.events.dates import blank, find_dates
from recommender.catalog.events.event import MAX_EVENTS, Event, Moment, ending_at
from recommender.catalog.events.language import Language, language_of
from recommender.catalog.events.lines import MAX_LINE, lines_of, normal
from recommender.catalog.events.passages import Passage, passages_of
from recommender.catalog.events.placing import Placer, UnsettledError
from recommender.catalog.events.prose import Prose
from recommender.catalog.events.stamps import read_clock, read_stamp

MAX_DOUBTS = 10

_COPYRIGHT = re.compile(r"(?:©|copyright)\D{0,20}(?:\d{4} ?[-–] ?)?(20\d\d)", re.I)


class Locales(NamedTuple):
    """The locales to fall back on when a page declares none."""

    header: str = ""  # Content-Language
    site: str = ""


def find_events(
    document: Document, title: str, published: date | None, locales: Locales
) -> tuple[list[Event], list[str]]:
    """Return the events that a page marks up or else announces in its text, and the dates that were too ambiguous.

    `published` is the date that its markup gives. An event's `url` is an href as the page wrote it.
    """
    language = language_of((document.language or locales.header)[:35], locales.site)
    today = datetime.now().astimezone().date()
    lines = lines_of(document)
    passages = passages_of(lines, language)
    published = published or _byline_date(passages, language, today)
    dates = (one for passage in passages for one in passage.dates)
    placer = Placer(language, dates, published, _copyright_year(document), today)

    doubts: list[str] = []
    events = list(_settle(marked.marked_events(document, title), title, language, placer, doubts))
    if not events and passages:
        prose = Prose(normal(title), lines, placer)
        events = prose.events(passages)
        doubts += prose.doubts

    kept = _distinct([replace(event, name=tidy(event.name), place=tidy(event.place)) for event in events])
    # An archive may come first on the page, and it is the latest events that matter.
    kept = kept if len(kept) <= MAX_EVENTS else sorted(kept, key=lambda event: event.start)[-MAX_EVENTS:]
    return kept, list(dict.fromkeys(doubts))[:MAX_DOUBTS]


def _copyright_year(document: Document) -> int | None:
    texts = (text for block in document.blocks for text, _ in block.pieces if "©" in text or "opyright" in text)
    return next((int(year[1]) for text in texts if (year := _COPYRIGHT.search(text[:MAX_LINE]))), None)


def _byline_date(passages: list[Passage], language: Language, today: date) -> date | None:
    """Return the first date in the text if it dates the page. Later ones belong to teasers and comments."""
    for passage in passages[:1]:
        line, written = passage.line, passage.dates[0]
        if written.year and (line.byline or cues.PUBLISHED.within(line.text[: written.left][-30:])):
            with suppress(UnsettledError):
                return Placer(language, [], None, None, today).day(written)
    return None


def _distinct(events: list[Event]) -> list[Event]:
    """Drop duplicates. An event is often marked up twice, the second time without its place or its time of day."""
    groups: dict[tuple[str, str], list[Event]] = {}
    for event in sorted(events, key=lambda event: (-len(event.start), not event.place)):
        known = groups.setdefault((event.name, event.start[:10]), [])
        if not any(one.start.startswith(event.start) and _may_be_one(one, event) for one in known[-20:]):
            known.append(event)
    kept = {id(event) for known in groups.values() for event in known}
    return [event for event in events if id(event) in kept]


def _may_be_one(one: Event, other: Event) -> bool:
    return one.place in other.place or other.place in one.place


def _settle(
    items: list[marked.Marked], title: str, language: Language, placer: Placer, doubts: list[str]
) -> Iterator[Event]:
    for item in items:
        try:
            start, implied_end = _read(item.start, language, placer, None)
        except UnsettledError as error:
            doubts.append(f"“{item.start[:60]}” {error}")
            continue
        if start is None:
            continue
        try:
            end = _read(item.end, language, placer, start)[0] or implied_end
        except UnsettledError:
            end = None
        status = item.status.lower()
        cancelled = "cancel" in status or "postponed" in status or cues.CANCELLED.within(item.name[:200])
        yield Event.of(item.name.strip() or title, start, end, item.place, cancelled, item.href)


def _read(value: str, language: Language, placer: Placer, start: Moment | None) -> tuple[Moment | None, Moment | None]:
    """Parse a marked-up date, in ISO 8601 or in words, and any end that it implies. An end may be a time alone."""
    text = normal(value[:200])
    if stamp := read_stamp(text):
        return stamp, None
    if start and (clock := read_clock(text)):
        return ending_at(start, clock), None
    dates = find_dates(text, language)[:1]
    hours = next(find_hours(blank(text, dates)), None)
    if not dates:
        return (ending_at(start, hours.start) if start and hours else None), None
    day: date | None = placer.day(dates[0], start.year if start else None)
    if day is None or hours is None:
        return dates[0].stamp or day, day and placer.last_day(dates[0], day)
    begins = datetime.combine(day, hours.start)
    return begins, ending_at(begins, hours.end) if hours.end else None
