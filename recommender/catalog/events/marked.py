"""Events that a page marks up as structured data."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from recommender.catalog.document import Document
from recommender.catalog.events import cues
from recommender.catalog.events.clock import find_hours
from recommender.catalog.events.dates import blank, find_dates
from recommender.catalog.events.event import MAX_EVENTS, Event, Moment, ending_at, read_clock, read_stamp
from recommender.catalog.events.lines import normal
from recommender.catalog.events.resolving import AmbiguousDateError, DateResolver
from recommender.catalog.regions import Region
from recommender.catalog.structured import Thing, things

_TAG = re.compile(r"</?[a-z][^<>]{0,200}>", re.I)


def marked_events(document: Document, title: str, resolver: DateResolver) -> Iterator[Event]:
    for thing in islice(things(document, is_event_type), 10 * MAX_EVENTS):
        name, status = thing.text("name"), thing.text("eventStatus").lower()
        # A sidebar's events belong to other pages, unless it holds the details of this one.
        if thing.region in (Region.RELATED, Region.FURNITURE) and not (name and name in title):
            continue
        try:
            start, implied_end = _read(thing.text("startDate"), resolver, None)
        except AmbiguousDateError as error:
            resolver.doubts.append(f"“{thing.text('startDate')[:60]}” {error}")
            continue
        if start is None:
            continue
        try:
            end = _read(thing.text("endDate"), resolver, start)[0] or implied_end
        except AmbiguousDateError:
            end = None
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
    day = resolver.day(dates[0], start.year if start else None)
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
