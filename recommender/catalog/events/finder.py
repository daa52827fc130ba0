"""Finding the events of one page, and reporting dates that are too ambiguous to make an event of."""

import re
from datetime import date, datetime

from msgspec.structs import replace

from recommender.catalog.document import Document, tidy
from recommender.catalog.events import cues
from recommender.catalog.events.event import MAX_EVENTS, Event
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import MAX_LINE, Passage, lines_of, normal, passages_of
from recommender.catalog.events.marked import marked_events
from recommender.catalog.events.prose import Prose
from recommender.catalog.events.resolving import DateResolver, unambiguous_day

MAX_DOUBTS = 10

_COPYRIGHT = re.compile(r"(?:©|copyright)\D{0,20}(?:\d{4} ?[-–] ?)?(20\d\d)", re.I)


def find_events(
    document: Document, title: str, published: date | None, language: Language
) -> tuple[list[Event], list[str]]:
    """Return the events that a page marks up or else announces in its text, and the dates that were too ambiguous.

    `published` is the date that its markup gives. An event's `url` is an href as the page wrote it.
    """
    today = datetime.now().astimezone().date()
    lines = lines_of(document)
    passages = passages_of(lines, language)
    published = published or (_byline_date(passages[0], language) if passages else None)
    dates = (one for passage in passages for one in passage.dates)
    resolver = DateResolver(language, dates, published, _copyright_year(document), today)

    events = list(marked_events(document, title, resolver))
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
