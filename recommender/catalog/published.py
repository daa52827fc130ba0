"""The publication date that a page's markup gives, for both the news and the event finder."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from bs4 import Tag

from recommender.catalog.document import Ancestry, Document, attribute, meta_name
from recommender.catalog.events.cues import Cue
from recommender.catalog.events.dates import DIGIT, find_dates
from recommender.catalog.events.event import Moment, day_of, read_stamp
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import normal
from recommender.catalog.events.resolving import unambiguous_day
from recommender.catalog.regions import Region
from recommender.catalog.structured import things

_STANDARD_NAMES = ("article:published_time", "og:article:published_time", "dcterms.issued", "dc.date.issued")
_LIKELY_NAME = re.compile(r"published|publish.?date|pubdate|^(?:dc(?:terms)?\.)?date(?:\.?(?:issued|created))?$")
# The dates in these regions, and of these schema.org types, belong to comments, media or other pages.
_OTHER_REGIONS = (Region.WIDGET, Region.RELATED, Region.FURNITURE)
_OTHER_TYPES = ("Comment", "Review", "Answer", "ImageObject", "VideoObject", "Book", "Movie")
_IN_ADDRESS = re.compile(r"/(\d{4})[/-](\d\d)[/-](\d\d)[/-](?=[^\W\d]|\d+\W+\w)")
_BYLINE_LENGTH = 120
_BYLINE_REACH, _BYLINE_DEPTH = 2, 40  # blocks: from the main heading, and from either end of the content
_EDITED = Cue("updated, modified, edited, revised, changed, reviewed, aktualisiert, mis à jour, actualizad*, until")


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
    found = moments(in_meta)[:1] or moments(in_json) or moments(in_content) or moments(in_address)
    # A page with dates on several days lists other pages, and has no date of its own.
    if len(set(map(day_of, found))) == 1:
        is_of_page = bool(dated) and all(types == ["WebPage"] for types, _ in dated)
        return Publication(found[0], True, bool(in_meta or in_content or in_address) or not is_of_page)
    return next((Publication(moment, is_certain=False) for moment in moments(uncertain)), None)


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
        days = set() if not stamped or _EDITED.within(text) else set(map(day_of, moments(stamped)))
        # A date within a sentence is what the page is about.
        if not days and not text.endswith(".") and DIGIT.search(text):
            parts = (part for part in re.split("[·•|]", text) if not _EDITED.within(part))
            days = {day for part in parts for day in days_in(part, language)}
        if len(days) == 1 and max(days) <= today:
            return days.pop()
    return None


def days_in(text: str, language: Language) -> Iterator[date]:
    """The single days that a text gives in full."""
    return filter(None, (unambiguous_day(one, language) for one in find_dates(text, language) if not one.until))


def _may_be_byline(context: Ancestry) -> bool:
    return (context.region is Region.CONTENT or context.zone.may_hold_byline) and not context.code


def _marks_publication(tag: Tag) -> bool:
    marks = f"{attribute(tag, 'itemprop')} {attribute(tag, 'class')}".split()
    return not {"datePublished", "dt-published", "published"}.isdisjoint(marks) or "pubdate" in tag.attrs


def moments(texts: Iterable[str]) -> list[Moment]:
    return [moment for text in texts if (moment := read_stamp(text[:100]) or read_stamp(text[:10]))]
