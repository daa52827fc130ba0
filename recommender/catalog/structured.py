"""A page's structured data. JSON-LD, microdata, RDFa and microformats' events are all read as schema.org's things."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from bs4 import Tag

from recommender.catalog.document import Document, attribute, inside, text_in
from recommender.catalog.regions import Region

_MAX_NODES = 2000  # read in one thing
_MAX_VALUES, _MAX_VALUE = 200, 2000  # of one property, and the characters of one
_EVENT_CLASSES = frozenset({"vevent", "h-event"})
_SCOPE_CLASSES = _EVENT_CLASSES | {"vcard", "h-card", "h-adr", "h-entry"}
_CLASSES = {
    "name": ("p-name", "summary"),
    "startDate": ("dt-start", "dtstart"),
    "endDate": ("dt-end", "dtend"),
    "location": ("p-location", "location"),
    "url": ("u-url", "url"),
    "eventStatus": ("p-status", "status"),
}
_PROPERTIES = {name: key for key, names in _CLASSES.items() for name in names}


# Types and properties go by their short names, such as `Product` and `offers`. `text` gives a property's first value,
# `address` the same for a link or a picture, and `things` those of its values that are things.
type Thing = _JsonLd | _Element


def things(document: Document, is_wanted: Callable[[str], object]) -> Iterator[Thing]:
    """Yield the structured items of a wanted type, at any depth: those of JSON-LD first."""
    by_id = {node["@id"]: node for node in document.json_ld if isinstance(node.get("@id"), str) and len(node) > 1}
    stated: list[Thing] = [_JsonLd(node, by_id) for node in document.json_ld]
    marked: list[Thing] = [_Element(tag, context.region) for tag, context in document.scopes]
    return (thing for thing in stated + marked if any(map(is_wanted, thing.types)))


def short(name: str) -> str:
    """Remove the vocabulary's prefix: `https://schema.org/InStock` and `schema:InStock` are `InStock`."""
    return re.split("[/:#]", name.rstrip("/"))[-1]


class _JsonLd:
    """An object of JSON-LD."""

    region = None  # it is in no part of the page

    def __init__(self, node: dict[str, Any], by_id: dict[str, dict[str, Any]]) -> None:
        self._node, self._by_id = node, by_id

    @property
    def types(self) -> list[str]:
        return [short(_plain(kind)) for kind in self._values("@type")]

    def text(self, name: str) -> str:
        return next(map(_plain, self._values(name)), "")

    def address(self, name: str) -> str:
        inner = (_plain(self._whole(node).get(key)) for node in self._objects(name) for key in ("url", "contentUrl"))
        return next(filter(None, inner), "") or self.text(name)

    def things(self, name: str) -> list[Thing]:
        return [_JsonLd(self._whole(node), self._by_id) for node in self._objects(name)]

    def _values(self, name: str) -> list[Any]:
        return value[:_MAX_VALUES] if isinstance(value := self._node.get(name), list) else [value]

    def _objects(self, name: str) -> list[dict[str, Any]]:
        return [value for value in self._values(name) if isinstance(value, dict)]

    def _whole(self, node: dict[str, Any]) -> dict[str, Any]:
        return self._by_id.get(_plain(node.get("@id")), node) if len(node) == 1 else node


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("@value") or value.get("@id")
    if not isinstance(value, str | int | float):
        return ""
    # JSON can spell half a surrogate pair, which nothing can store.
    return html.unescape(str(value)[:_MAX_VALUE]).encode(errors="replace").decode()


class _Element:
    """An element of microdata, RDFa or a microformat."""

    def __init__(self, tag: Tag, region: Region) -> None:
        self._tag, self.region = tag, region

    @property
    def types(self) -> list[str]:
        stated = f"{attribute(self._tag, 'itemtype')} {attribute(self._tag, 'typeof')}"[:_MAX_VALUE].split()
        return [*map(short, stated), *(["Event"] if _has_class(self._tag, _EVENT_CLASSES) else [])]

    def text(self, name: str) -> str:
        return next(map(_value, self._properties.get(name, ())), "")

    def address(self, name: str) -> str:
        # A thing's own address is often that of the link which names it, or which it is.
        others = [*self._properties.get("name", ()), self._tag] if name == "url" else []
        tags = self._properties.get(name, others)[:1]
        return next(filter(None, (attribute(tag, key) for tag in tags for key in ("href", "content", "src"))), "")

    def things(self, name: str) -> list[Thing]:
        return [_Element(tag, self.region) for tag in self._properties.get(name, ()) if _is_scope(tag)]

    @cached_property
    def _properties(self) -> dict[str, list[Tag]]:
        """The tags of each property, leaving out those of nested things."""
        attributes = self._tag.attrs
        by_class = ("itemscope" not in attributes and "typeof" not in attributes) or _has_class(
            self._tag, _EVENT_CLASSES
        )
        found: dict[str, list[Tag]] = {}
        stack = [iter(self._tag.contents)]
        for _ in range(_MAX_NODES):
            while stack and (node := next(stack[-1], None)) is None:
                stack.pop()
            if not stack:
                break
            if isinstance(node, Tag):
                keys = list(map(short, f"{attribute(node, 'itemprop')} {attribute(node, 'property')}"[:200].split()))
                if by_class:
                    keys += filter(None, map(_PROPERTIES.get, attribute(node, "class")[:300].split()))
                for key in keys:
                    found.setdefault(key, []).append(node)
                if not _is_scope(node):
                    stack.append(iter(node.contents))
        return found


def _has_class(tag: Tag, names: frozenset[str]) -> bool:
    return not names.isdisjoint(attribute(tag, "class")[:300].split())


def _is_scope(tag: Tag) -> bool:
    return "itemscope" in tag.attrs or "typeof" in tag.attrs or _has_class(tag, _SCOPE_CLASSES)


def _value(tag: Tag) -> str:
    """Return a property's value. In microformats it may be split among parts of class `value`."""
    inner = (node for node in inside(tag) if isinstance(node, Tag))
    parts = [node for node in inner if _has_class(node, frozenset({"value", "value-title"}))]
    return _given(tag) or " ".join(_given(part) or text_in(part) for part in parts) or text_in(tag)


def _given(tag: Tag) -> str:
    names = ["content", "datetime", "value"]
    if tag.name == "abbr" or "value-title" in attribute(tag, "class") or "dt" in attribute(tag, "class")[:2]:
        names.append("title")
    if tag.name == "link":
        names.append("href")
    return next(filter(None, (" ".join(attribute(tag, name)[:_MAX_VALUE].split()) for name in names)), "")
