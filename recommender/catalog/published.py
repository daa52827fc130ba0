"""The publication date that a page's markup gives, for both the news and the event finder."""

import re
from datetime import UTC, datetime, time
from typing import NamedTuple

from bs4 import Tag

from recommender.catalog.document import Document, attribute, meta_name
from recommender.catalog.events.event import Moment, day_of
from recommender.catalog.events.stamps import read_stamp
from recommender.catalog.regions import Region

_STANDARD_NAMES = ("article:published_time", "og:article:published_time", "dcterms.issued", "dc.date.issued")
_LIKELY_NAME = re.compile(r"published|publish.?date|pubdate|^(?:dc(?:terms)?\.)?date(?:\.?(?:issued|created))?$")
# The dates in these regions, and of these schema.org types, belong to comments, media or other pages.
_OTHER_REGIONS = (Region.WIDGET, Region.RELATED, Region.FURNITURE)
_OTHER_TYPES = ("Comment", "Review", "Answer", "ImageObject", "VideoObject")


class Publication(NamedTuple):
    moment: Moment
    is_certain: bool  # other <meta> tags, such as "date", may be the time of the last edit, or of the site's last build

    @property
    def timestamp(self) -> float:
        """Seconds since 1970. A time with no zone is taken as UTC."""
        moment = self.moment if isinstance(self.moment, datetime) else datetime.combine(self.moment, time())
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def publication(document: Document) -> Publication | None:
    """Return the page's date: by its <meta> tags, else its JSON-LD, else the markup of its content."""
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
    own = (one for one in document.json_ld if one.get("@type") not in _OTHER_TYPES)
    in_json = [text for one in own if isinstance(text := one.get("datePublished"), str)]
    found = _moments(in_meta)[:1] or _moments(in_json) or _moments(in_content)
    # A page with dates on several days lists other pages, and has no date of its own.
    if len(set(map(day_of, found))) == 1:
        return Publication(found[0], is_certain=True)
    return next((Publication(moment, is_certain=False) for moment in _moments(uncertain)), None)


def _marks_publication(tag: Tag) -> bool:
    marks = f"{attribute(tag, 'itemprop')} {attribute(tag, 'class')}".split()
    return "datePublished" in marks or "dt-published" in marks or "pubdate" in tag.attrs


def _moments(texts: list[str]) -> list[Moment]:
    return [moment for text in texts if (moment := read_stamp(text[:100]) or read_stamp(text[:10]))]
