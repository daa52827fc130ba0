"""When a page should no longer be suggested: its event is over, or its job takes no more applications."""

import re
from itertools import islice

from recommender.catalog.document import Document, meta_values
from recommender.catalog.events.cues import Cue
from recommender.catalog.events.dates import DIGIT
from recommender.catalog.events.event import Event
from recommender.catalog.events.finder import is_event_type
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import normal
from recommender.catalog.main_text import Paragraph
from recommender.catalog.page import ALREADY
from recommender.catalog.published import days_in, moments
from recommender.catalog.structured import things
from recommender.catalog.words import name_alike

_NOTICES, _NOTICE = 8, 160  # the first short paragraphs, and the most characters of one
_SHORT_PAGE = 80  # paragraphs; a longer page is about more than one deadline or event
_CLOSED = re.compile(
    r"(?:sorry, )?(?:no longer accepting applications|(?:applications(?: for this \w+)?"
    r"|this (?:job|position|role|vacancy|listing|event)(?: posting| advert)?|the job you are looking for)"
    r" (?:is|are|has|have)(?: now| been)* (?:expired|closed|filled|passed|ended|no longer \w+(?: applications)?))"
    r"(?:[.!,]|$| and )"
    r"|diese (?:stelle|veranstaltung)\w* (?:ist|hat) (?:bereits )?(?:besetzt|abgelaufen|stattgefunden)"
    r"|cette offre a expiré|cet év[éè]nement est passé|esta oferta ha caducado|este evento ha pasado",
    re.I,
)
_DEADLINE = Cue("closing date, apply by, applications close, bewerbungsschluss, date limite de candidature")


def expiry(
    document: Document, paragraphs: list[Paragraph], events: list[Event], name: str, language: Language, is_dated: bool
) -> float:
    """Return the time in seconds since 1970, or 0 for never. `name` is the page's own title or heading."""
    notices = [one.text for one in paragraphs if len(one.text) <= _NOTICE and one.start.heading != 1]
    if any(map(_CLOSED.match, notices[:_NOTICES])):
        return ALREADY
    jobs = [job.text("validThrough") for job in islice(things(document, "JobPosting".__eq__), 2)]
    stated = (*(jobs if len(jobs) == 1 else ()), *meta_values(document, ("article:expiration_time",)))
    lasts = moments(stated)
    is_short = len(paragraphs) <= _SHORT_PAGE
    if is_short and not lasts:
        deadlines = (text for text in notices if DIGIT.search(text) and _DEADLINE.opens(text))
        lasts = [day for text in deadlines for day in days_in(normal(text), language)]
    if lasts:
        return max(ALREADY, *(Event("", last.isoformat(), last.isoformat()).over for last in lasts))
    if not (events and all(name_alike(event.name, name) or event.name.startswith(name) for event in events)):
        return 0
    # A report on an event, or a page that lists a group's meetings, stays worth reading.
    marked = list(islice(things(document, is_event_type), len(events)))
    is_announcement = marked or (len(events) == 1 and "T" in events[0].start and is_short and not is_dated)
    if is_announcement and not any(one.things("eventSchedule") for one in marked):
        return max(ALREADY if event.cancelled else max(event.over, ALREADY) for event in events)
    return 0
