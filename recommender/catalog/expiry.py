"""When a page stops being worth a suggestion: its event is over, or its job takes no more applications."""

from itertools import islice

from recommender.catalog.document import Document, meta_values
from recommender.catalog.events.cues import Cue
from recommender.catalog.events.event import Event
from recommender.catalog.events.marked import is_event_type
from recommender.catalog.events.stamps import read_stamp
from recommender.catalog.page import ALREADY
from recommender.catalog.paragraphs import Paragraph
from recommender.catalog.structured import things

_NOTICES, _NOTICE = 6, 160  # the first paragraphs, and the most characters of one that is a notice
_CLOSED = Cue("""
    this job has expired, this job posting has expired, this job is no longer, this listing has expired,
    this vacancy has expired, this vacancy has closed, this vacancy is closed, this position has been filled,
    this position is no longer, this role has been filled, no longer accepting applications, this event has passed,
    this event has ended, diese stelle ist bereits besetzt, diese stellenanzeige ist abgelaufen,
    diese veranstaltung hat bereits stattgefunden, cette offre a expiré, cet évènement est passé,
    esta oferta ha caducado, este evento ha pasado""")


def expiry(document: Document, paragraphs: list[Paragraph], events: list[Event], title: str, is_dated: bool) -> float:
    """Return the time in seconds since 1970, or 0 for never."""
    notices = (one.text for one in paragraphs[:_NOTICES] if len(one.text) <= _NOTICE and not one.start.heading)
    if any(map(_CLOSED.opens, notices)):
        return ALREADY
    jobs = [job.text("validThrough") for job in islice(things(document, "JobPosting".__eq__), 2)]
    stated = meta_values(document, ("article:expiration_time",))
    for text in (*(jobs if len(jobs) == 1 else ()), *stated):
        if last := read_stamp(text[:100]) or read_stamp(text[:10]):
            return max(Event("", last.isoformat(), last.isoformat()).over, ALREADY)
    # A report on an event, or a page that lists a group's meetings, stays worth reading.
    is_announcement = len(events) == 1 and "T" in events[0].start and not is_dated
    is_announcement = is_announcement or any(things(document, is_event_type))
    if events and is_announcement and all(event.name.casefold() in title.casefold() for event in events):
        return max(ALREADY if event.cancelled else max(event.over, ALREADY) for event in events)
    return 0
