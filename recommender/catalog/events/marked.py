"""Events that a page marks up: schema.org as JSON-LD, microdata or RDFa, and h-event or hCalendar."""

import html
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from bs4 import Tag

from recommender.catalog.document import Document, attribute, inside, text_in
from recommender.catalog.events import cues
from recommender.catalog.events.clock import find_hours
from recommender.catalog.events.dates import blank, find_dates
from recommender.catalog.events.event import MAX_EVENTS, Event, Moment, ending_at
from recommender.catalog.events.lines import normal
from recommender.catalog.events.placing import Placer, UnsettledError
from recommender.catalog.events.stamps import read_clock, read_stamp
from recommender.catalog.regions import Region

_MAX_NODES = 2000  # read in one item
_CLASSES = {
    "name": ("p-name", "summary"),
    "startDate": ("dt-start", "dtstart"),
    "endDate": ("dt-end", "dtend"),
    "location": ("p-location", "location"),
    "url": ("u-url", "url"),
    "eventStatus": ("p-status", "status"),
}
_PROPERTIES = {name: key for key, names in _CLASSES.items() for name in names}
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>", re.I)

type _Item = dict[str, str]  # an event's properties by their schema.org names, not yet parsed


def marked_events(document: Document, title: str, placer: Placer) -> Iterator[Event]:
    for item in _items(document, title):
        try:
            start, implied_end = _read(item["startDate"], placer, None)
        except UnsettledError as error:
            placer.doubts.append(f"“{item['startDate'][:60]}” {error}")
            continue
        if start is None:
            continue
        try:
            end = _read(item["endDate"], placer, start)[0] or implied_end
        except UnsettledError:
            end = None
        name, status = item["name"], item["eventStatus"].lower()
        cancelled = "cancel" in status or "postponed" in status or cues.CANCELLED.within(name[:200])
        yield Event.of(name.strip() or title, start, end, item["location"], cancelled, item["url"])


def _read(value: str, placer: Placer, start: Moment | None) -> tuple[Moment | None, Moment | None]:
    """Parse a marked-up date, in ISO 8601 or in words, and any end that it implies. An end may be a time alone."""
    text = normal(value[:200])
    if stamp := read_stamp(text):
        return stamp, None
    if start and (clock := read_clock(text)):
        return ending_at(start, clock), None
    dates = find_dates(text, placer.language)[:1]
    hours = next(find_hours(blank(text, dates)), None)
    if not dates:
        return (ending_at(start, hours.start) if start and hours else None), None
    day = placer.day(dates[0], start.year if start else None)
    if day is None or hours is None:
        return dates[0].stamp or day, day and placer.last_day(dates[0], day)
    begins = datetime.combine(day, hours.start)
    return begins, ending_at(begins, hours.end) if hours.end else None


def _items(document: Document, title: str) -> list[_Item]:
    own: list[Tag] = []
    others: list[Tag] = []
    for tag, context in document.tags:
        attributes = tag.attrs
        if "itemtype" in attributes or "typeof" in attributes or "event" in attributes.get("class", ""):
            types = f"{attribute(tag, 'itemtype')} {attribute(tag, 'typeof')}".split()
            if any(map(_is_event_type, types)) or _is_event_class(tag):
                (others if context.region in (Region.RELATED, Region.FURNITURE) else own).append(tag)
    # A sidebar's events belong to other pages, unless it holds the details of this one.
    named_in_title = (item for item in _from_tags(others) if item["name"] and item["name"] in title)
    return [*islice(_from_json_ld(document.json_ld), 10 * MAX_EVENTS), *_from_tags(own), *named_in_title]


def _is_event_type(name: str) -> bool:
    """Whether this is schema.org's Event or a kind of it, other than a step of a delivery or a publication."""
    kind = re.split("[/:#]", name.rstrip("/"))[-1]
    if kind in ("PublicationEvent", "DeliveryEvent", "OnDemandEvent"):
        return False
    return kind.endswith("Event") or kind in ("event", "Festival", "Hackathon", "CourseInstance", "EventSeries")


def _is_event_class(tag: Tag) -> bool:
    return not {"vevent", "h-event"}.isdisjoint(attribute(tag, "class").split())


def _from_json_ld(objects: list[dict[str, Any]]) -> Iterator[_Item]:
    by_id = {node["@id"]: node for node in objects if isinstance(node.get("@id"), str) and len(node) > 1}
    for node in objects:
        kinds = node.get("@type")
        if any(_is_event_type(_text(kind)) for kind in (kinds if isinstance(kinds, list) else [kinds])):
            place = _first(node.get("location"))
            if isinstance(place, dict) and len(place) == 1:
                place = by_id.get(_text(place.get("@id")), place)
            yield {key: _text(node.get(key)) for key in _CLASSES} | {"location": _place(place)}


def _from_tags(tags: list[Tag]) -> Iterator[_Item]:
    for tag in tags[:MAX_EVENTS]:
        found = _properties(tag)
        keys = ("name", "startDate", "endDate", "eventStatus")
        item = {key: _value(found[key]) if key in found else "" for key in keys}
        place, link = found.get("location"), found.get("url") or found.get("name") or tag
        if place is not None and (inner := _properties(place).get("name")) and _is_scope(place):
            place = inner
        item["location"] = text_in(place) or attribute(place, "content") if place else ""
        item["url"] = attribute(link, "href") or attribute(link, "content")
        yield item


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _text(value: Any) -> str:
    value = _first(value)
    if isinstance(value, dict):
        value = value.get("@value") or value.get("@id")
    if not isinstance(value, str):
        return ""
    # JSON can spell half a surrogate pair, which nothing can store.
    return html.unescape(value[:2000]).encode(errors="replace").decode()


def _place(place: Any) -> str:
    if not isinstance(place, dict):
        return _TAG.sub(" ", _text(place))
    address = _first(place.get("address", place))
    parts = (
        [address.get(key) for key in ("streetAddress", "addressLocality")] if isinstance(address, dict) else [address]
    )
    return _text(place.get("name")) or ", ".join(filter(None, map(_text, parts)))


def _is_scope(tag: Tag) -> bool:
    classes = attribute(tag, "class").split()
    is_microformat = any(name in ("vevent", "vcard", "h-event", "h-card", "h-adr", "h-entry") for name in classes)
    return is_microformat or "itemscope" in tag.attrs or "typeof" in tag.attrs


def _properties(item: Tag) -> dict[str, Tag]:
    """Return the first tag for each of an item's properties, leaving out those of nested items."""
    by_class = ("itemscope" not in item.attrs and "typeof" not in item.attrs) or _is_event_class(item)
    found: dict[str, Tag] = {}
    stack = [iter(item.contents)]
    for _ in range(_MAX_NODES):
        while stack and (node := next(stack[-1], None)) is None:
            stack.pop()
        if not stack:
            break
        if isinstance(node, Tag):
            names = f"{attribute(node, 'itemprop')} {attribute(node, 'property')}"[:200].split()
            keys = [re.split("[:/]", name)[-1] for name in names]
            if by_class:
                keys += [_PROPERTIES[name] for name in attribute(node, "class")[:300].split() if name in _PROPERTIES]
            for key in keys:
                found.setdefault(key, node)
            if not _is_scope(node):
                stack.append(iter(node.contents))
    return found


def _value(tag: Tag) -> str:
    """Return a property's value. In microformats it may be split among parts of class `value`."""
    inner = (node for node in inside(tag) if isinstance(node, Tag))
    parts = [node for node in inner if {"value", "value-title"} & set(attribute(node, "class")[:300].split())]
    return _given(tag) or " ".join(_given(part) or text_in(part) for part in parts) or text_in(tag)


def _given(tag: Tag) -> str:
    names = ["content", "datetime", "value"]
    if tag.name == "abbr" or "value-title" in attribute(tag, "class") or "dt" in attribute(tag, "class")[:2]:
        names.append("title")
    if tag.name == "link":
        names.append("href")
    return next((normal(attribute(tag, name)) for name in names if attribute(tag, name).strip()), "")
