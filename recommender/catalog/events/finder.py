"""Finding the events of one page: those that it marks up as structured data, or else those in its text."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice

from msgspec.structs import replace

from recommender.catalog.document import Document, tidy
from recommender.catalog.events import cues
from recommender.catalog.events.clock import find_hours
from recommender.catalog.events.dates import blank, find_dates
from recommender.catalog.events.event import MAX_EVENTS, Event, Moment, ending_at, read_clock, read_stamp
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import MAX_LINE, MAX_LINES, Passage, lines_of, normal, passages_of
from recommender.catalog.events.prose import Prose
from recommender.catalog.events.resolving import DateResolver, unambiguous_day
from recommender.catalog.regions import Region
from recommender.catalog.structured import Thing, things

MAX_DOUBTS = 10

_COPYRIGHT = re.compile(r"(?:©|copyright)\D{0,20}(?:\d{4} ?[-–] ?)?(20\d\d)", re.I)
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>", re.I)


def find_events(
    document: Document, title: str, published: date | None, language: Language
) -> tuple[list[Event], list[str]]:
    """Return the events that a page marks up or else announces in its text, and the dates that were too ambiguous.

    `published` is the date that its markup gives. An event's `url` is an href as the page wrote it.
    """
    today = datetime.now().astimezone().date()
    lines = list(islice(lines_of(document), MAX_LINES))
    passages = passages_of(lines, language)
    published = published or (_byline_date(passages[0], language) if passages else None)
    dates = (one for passage in passages for one in passage.dates)
    resolver = DateResolver(language, dates, published, _copyright_year(document), today)

    events = list(_marked_events(document, title, resolver))
    if not events and passages:
        events = Prose(normal(title), lines, resolver).events(passages)

    kept = _distinct([replace(event, name=tidy(event.name), place=tidy(event.place)) for event in events])
    # An archive may come first on the page, and it is the latest events that matter.
    kept = kept if len(kept) <= MAX_EVENTS else sorted(kept, key=lambda event: event.start)[-MAX_EVENTS:]
    return kept, list(dict.fromkeys(resolver.doubts))[:MAX_DOUBTS]


def _copyright_year(document: Document) -> int | None:
    texts = (text for block in document.blocks for text, _ in block.pieces if "©" in text or "opyright" in text)
    return next((int(year[1]) for text in texts if (year := _COPYRIGHT.search(text[:MAX_LINE]))), None)


def _byline_date(first: Passage, language: Language) -> date | None:
    """Return the first date in the text if it dates the page. Later ones belong to teasers and comments."""
    line, written = first.line, first.dates[0]
    is_byline = line.byline or cues.PUBLISHED.within(line.text[: written.left][-30:])
    return unambiguous_day(written, language) if is_byline else None


def _distinct(events: list[Event]) -> list[Event]:
    """Drop duplicates. An event is often marked up twice, the second time without its place or its time of day."""
    groups: dict[tuple[str, str], list[Event]] = {}
    for event in sorted(events, key=lambda event: (-len(event.start), not event.place)):
        known = groups.setdefault((event.name, event.start[:10]), [])
        places = (one.place for one in known[-20:] if one.start.startswith(event.start))
        if not any(place in event.place or event.place in place for place in places):
            known.append(event)
    kept = {id(event) for known in groups.values() for event in known}
    return [event for event in events if id(event) in kept]


def _marked_events(document: Document, title: str, resolver: DateResolver) -> Iterator[Event]:
    for thing in islice(things(document, is_event_type), 10 * MAX_EVENTS):
        name, status = thing.text("name"), thing.text("eventStatus").lower()
        # A sidebar's events belong to other pages, unless it holds the details of this one.
        if thing.region in (Region.RELATED, Region.FURNITURE) and not (name and name in title):
            continue
        start, implied_end = _read(thing.text("startDate"), resolver, None)
        if start is None:
            continue
        end = _read(thing.text("endDate"), resolver, start)[0] or implied_end
        cancelled = "cancel" in status or "postponed" in status or cues.CANCELLED.within(name[:200])
        yield Event.of(name.strip() or title, start, end, _place(thing), cancelled, thing.address("url"))


def is_event_type(kind: str) -> bool:
    """Whether this is schema.org's Event or a kind of it, other than a step of a delivery or a publication."""
    if kind in ("PublicationEvent", "DeliveryEvent", "OnDemandEvent"):
        return False
    return kind.endswith("Event") or kind in ("event", "Festival", "Hackathon", "CourseInstance", "EventSeries")


def _read(value: str, resolver: DateResolver, start: Moment | None) -> tuple[Moment | None, Moment | None]:
    """Parse a marked-up date, in ISO 8601 or in words, and any end that it implies. An end may be a time alone."""
    text = normal(value[:200])
    if stamp := read_stamp(text):
        return stamp, None
    if start and (clock := read_clock(text)):
        return ending_at(start, clock), None
    dates = find_dates(text, resolver.language)[:1]
    hours = next(find_hours(blank(text, dates)), None)
    if not dates:
        return (ending_at(start, hours.start) if start and hours else None), None
    day = resolver.day(dates[0], start.year) if start else resolver.day(dates[0], quote=value[:60])
    if day is None or hours is None:
        return dates[0].stamp or day, day and resolver.last_day(dates[0], day)
    begins = datetime.combine(day, hours.start)
    return begins, ending_at(begins, hours.end) if hours.end else None


def _place(event: Thing) -> str:
    for place in event.things("location")[:1]:
        if name := place.text("name"):
            return name
        if event.region is None:  # in a page, the place's text is its address
            address = next(iter(place.things("address")), place)
            parts = filter(None, map(address.text, ("streetAddress", "addressLocality")))
            return ", ".join(parts) or ("" if place.things("address") else place.text("address"))
    return _TAG.sub(" ", event.text("location"))
