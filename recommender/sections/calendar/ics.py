"""Events as an iCalendar file (RFC 5545)."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import icalendar

from recommender.catalog.events.event import Moment, day_of, moment_of
from recommender.sections.calendar.section import Listing

_REFRESH = timedelta(hours=6)


class _Text(icalendar.vText):
    """Text that keeps its backslashes. The library takes one before an N for a line break."""

    def to_ical(self) -> bytes:
        return rb"\\".join(icalendar.vText(part).to_ical() for part in str(self).split("\\"))


def write_ics(listings: Iterable[Listing], origin: str, site: str, name: str = "") -> bytes:
    """Write the file. With a `name` apps subscribe to it; without one they add its events to the user's own."""
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Footpath//Calendar//EN")
    calendar.add("version", "2.0")
    if name:
        calendar.add("name", name)
        calendar.add("x-wr-calname", _Text(name))
        calendar.add("refresh-interval", icalendar.vDuration(_REFRESH), parameters={"VALUE": "DURATION"})
    now = datetime.now(UTC)
    for listing in listings:
        event = icalendar.Event()
        url = origin + quote(listing.url, safe="%/?#&=+:@!$'()*,;")
        start, end = _span(listing)
        fields = {"uid": f"{listing.id}@{site}", "dtstamp": now, "dtstart": start, "dtend": end, "url": url}
        # Several apps show no URL field.
        fields |= {"summary": _Text(listing.title), "location": _Text(listing.place or ""), "description": url}
        for field, value in fields.items():
            if value:
                event.add(field, value)
        calendar.add_component(event)
    data: bytes = calendar.to_ical()
    return data


def _span(listing: Listing) -> tuple[Moment, Moment | None]:
    """The start and end as iCalendar wants them: of one kind, with no bare offset, and days ending on the day after."""
    start, end = moment_of(listing.start), moment_of(listing.end) if listing.end else None
    if not isinstance(start, datetime):
        return start, day_of(end or start) + timedelta(days=1)
    if end is not None and not isinstance(end, datetime):
        end = datetime.combine(end + timedelta(days=1), datetime.min.time(), start.tzinfo)
    return (start.astimezone(UTC), end and end.astimezone(UTC)) if start.tzinfo else (start, end)
