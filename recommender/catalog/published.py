"""A page's dates: when it was published, and when it expires because its event is over or its job is closed."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import NamedTuple

from bs4 import Tag

from recommender.catalog.document import Ancestry, Document, attribute, meta_name, meta_values
from recommender.catalog.events.cues import Cue
from recommender.catalog.events.dates import DIGIT, find_dates
from recommender.catalog.events.event import Event, Moment, day_of, read_stamp
from recommender.catalog.events.finder import is_event_type
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import normal
from recommender.catalog.events.resolving import unambiguous_day
from recommender.catalog.main_text import Paragraph
from recommender.catalog.page import ALREADY
from recommender.catalog.regions import Region
from recommender.catalog.structured import things
from recommender.catalog.words import name_alike

_STANDARD_NAMES = ("article:published_time", "og:article:published_time", "dcterms.issued", "dc.date.issued")
_LIKELY_NAME = re.compile(r"published|publish.?date|pubdate|^(?:dc(?:terms)?\.)?date(?:\.?(?:issued|created))?$")
# The dates in these regions, and of these schema.org types, belong to comments, media or other pages.
_OTHER_REGIONS = (Region.WIDGET, Region.RELATED, Region.FURNITURE)
_OTHER_TYPES = ("Comment", "Review", "Answer", "ImageObject", "VideoObject", "Book", "Movie")
_IN_ADDRESS = re.compile(r"/(\d{4})[/-](\d\d)[/-](\d\d)[/-](?=[^\W\d]|\d+\W+\w)")
_BYLINE_LENGTH = 120
_BYLINE_REACH, _BYLINE_DEPTH = 2, 40  # blocks: from the main heading, and from either end of the content
_EDITED = Cue("updated, modified, edited, revised, changed, reviewed, aktualisiert, mis à jour, actualizad*, until")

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


class Publication(NamedTuple):
    moment: Moment
    is_certain: bool  # other <meta> tags, such as "date", may be the time of the last edit, or of the site's last build
    is_of_article: bool = True  # and not of the web page alone, which SEO plug-ins give for every page

    @property
    def timestamp(self) -> float:
        """Seconds since 1970. A time with no zone is taken as UTC."""
        moment = self.moment if isinstance(self.moment, datetime) else datetime.combine(self.moment, time())
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def publication(document: Document, page: str) -> Publication | None:
    """Return the page's date: from its <meta> tags, its JSON-LD, its content's markup or its address, in that order."""
    in_meta, in_content, uncertain = [], [], []
    for tag, context in document.tags:
        if "datetime" not in tag.attrs and "content" not in tag.attrs:
            continue
        value = attribute(tag, "datetime") or attribute(tag, "content")
        is_own = context.region not in _OTHER_REGIONS or context.zone.may_hold_byline
        if (name := meta_name(tag)) in _STANDARD_NAMES:
            in_meta.append(value)
        elif _marks_publication(tag):
            in_content += [value] if is_own else []
        elif is_own and _LIKELY_NAME.search(name):
            uncertain.append(value)
    own = (one for one in things(document, lambda kind: kind not in _OTHER_TYPES) if one.region is None)
    dated = [(one.types, text) for one in own if (text := one.text("datePublished") or one.text("datePosted"))]
    in_json = [text for _, text in dated]
    in_address = ["-".join(day.groups()) for day in _IN_ADDRESS.finditer(page)]
    found = _moments(in_meta)[:1] or _moments(in_json) or _moments(in_content) or _moments(in_address)
    # A page with dates on several days lists other pages, and has no date of its own.
    if len(set(map(day_of, found))) == 1:
        is_of_page = bool(dated) and all(types == ["WebPage"] for types, _ in dated)
        return Publication(found[0], True, bool(in_meta or in_content or in_address) or not is_of_page)
    return next((Publication(moment, is_certain=False) for moment in _moments(uncertain)), None)


def byline_day(document: Document, language: Language, today: date) -> date | None:
    """Return the date that is written beside the main heading, or in what is marked as the byline."""
    blocks = [block for block in document.blocks if _may_be_byline(block.pieces[0][1])]
    blocks[_BYLINE_DEPTH:-_BYLINE_DEPTH] = []
    heading = next((at for at, block in enumerate(blocks) if any(one.heading == 1 for _, one in block.pieces)), 0)
    near = blocks[max(heading - _BYLINE_REACH, 0) : heading + _BYLINE_REACH + 1]
    for block in (*near, *(block for block in blocks if any(one.byline for _, one in block.pieces))):
        text = normal(" ".join(piece for piece, _ in block.pieces))
        if len(text) > _BYLINE_LENGTH or block.pieces[0][1].heading == 1:
            continue
        stamped = [attribute(one.time, "datetime") for _, one in block.pieces if one.time]
        days = set() if not stamped or _EDITED.within(text) else set(map(day_of, _moments(stamped)))
        # A date within a sentence is what the page is about.
        if not days and not text.endswith(".") and DIGIT.search(text):
            parts = (part for part in re.split("[·•|]", text) if not _EDITED.within(part))
            days = {day for part in parts for day in _days_in(part, language)}
        if len(days) == 1 and max(days) <= today:
            return days.pop()
    return None


def _days_in(text: str, language: Language) -> Iterator[date]:
    """The single days that a text gives in full."""
    return filter(None, (unambiguous_day(one, language) for one in find_dates(text, language) if not one.until))


def _may_be_byline(context: Ancestry) -> bool:
    return (context.region is Region.CONTENT or context.zone.may_hold_byline) and not context.code


def _marks_publication(tag: Tag) -> bool:
    marks = f"{attribute(tag, 'itemprop')} {attribute(tag, 'class')}".split()
    return not {"datePublished", "dt-published", "published"}.isdisjoint(marks) or "pubdate" in tag.attrs


def _moments(texts: Iterable[str]) -> list[Moment]:
    return [moment for text in texts if (moment := read_stamp(text[:100]) or read_stamp(text[:10]))]


def expiry(
    document: Document, paragraphs: list[Paragraph], events: list[Event], name: str, language: Language, is_dated: bool
) -> float:
    """Return the time in seconds since 1970, or 0 for never. `name` is the page's own title or heading."""
    notices = [one.text for one in paragraphs if len(one.text) <= _NOTICE and one.start.heading != 1]
    if any(map(_CLOSED.match, notices[:_NOTICES])):
        return ALREADY
    jobs = [job.text("validThrough") for job in islice(things(document, "JobPosting".__eq__), 2)]
    stated = (*(jobs if len(jobs) == 1 else ()), *meta_values(document, ("article:expiration_time",)))
    lasts = _moments(stated)
    is_short = len(paragraphs) <= _SHORT_PAGE
    if is_short and not lasts:
        deadlines = (text for text in notices if DIGIT.search(text) and _DEADLINE.opens(text))
        lasts = [day for text in deadlines for day in _days_in(normal(text), language)]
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
