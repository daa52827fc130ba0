"""One walk over a page: the lines of its main text, its marked-up items, and what it says of itself."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from recommender.catalog.events.event import day_of
from recommender.catalog.events.stamps import read_stamp

MAX_LINES = 20_000
MAX_LINE = 2000

_UNREAD = frozenset(
    "style template noscript svg select textarea button pre code title iframe blockquote figcaption".split()
)
_BLOCKS = frozenset(
    """address article aside body br caption dd details div dl dt fieldset figure footer form h1 h2 h3 h4 h5 h6 header
    hr li main nav ol p section summary table tr ul""".split()
)
_SIDE_ROLES = frozenset("navigation banner contentinfo complementary search menu menubar dialog".split())
_SIDE = re.compile(
    r"(?:(?:site|main|top|global|primary|secondary|left|right)[-_]?)?(?:nav|navbar|navigation|menu|sidebar|masthead)"
    r"(?:[-_]?(?:\d|left|right|first|second|primary|wrapper|area))?|breadcrumbs?|widget-area|secondary|colophon"
    r"|comments?(?:[-_]?(?:list|area|section|body|meta))?|related(?:[-_][\w-]+)?|ref(?:erence)?s?(?:list)?|cookie[\w-]*"
)
_EDGE = re.compile(r"(?:(?:site|page|global|main)[-_]?)?(?:header|footer)(?:[-_](?:wrapper|widgets?|area))?")
_BYLINE = re.compile(
    r"(?:^|[-_])(?:(?:date)?(?:published|modified|created)|updated|pub(?:lish)?[-_]?date|byline|dateline|posted|"
    r"submitted|timestamp|(?:post|entry|article|news|blog)[-_]{0,2}(?:date|meta|time))(?:$|[-_])"
)
_PUBLISHED = re.compile(r"published|publish.?date|pubdate|^(?:dc(?:terms)?\.)?date(?:\.?(?:issued|created))?$")
_EVENT_CLASSES = frozenset({"h-event", "vevent"})
_SHOWS_TIME = re.compile(r"\d(?:[:h]\d| ?[ap]\.?m| ?uhr)|noon", re.I)
_YEAR = re.compile(r"(?:©|copyright)\D{0,20}(?:\d{4} ?[-–] ?)?(20\d\d)", re.I)

type _Kind = Literal["side", "edge", "byline", ""]


@dataclass(slots=True, eq=False)
class Line:
    text: str
    depth: int  # of the innermost element that holds both this line and the one before
    heading: int = 0  # its level
    link: str = ""  # the first href
    link_text: str = ""
    byline: bool = False  # its markup says that it dates the page
    struck: bool = False


@dataclass
class Outline:
    lines: list[Line] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)  # JSON-LD
    items: list[tuple[Tag, bool]] = field(default_factory=list)  # marked-up events, and whether each is in a sidebar
    locale: str = ""
    published: date | None = None
    year: int | None = None  # of its copyright


class _Place(NamedTuple):
    main: bool = False
    article: bool = False
    side: bool = False
    mute: bool = False  # only its markup is read
    byline: bool = False
    struck: bool = False
    heading: int = 0
    link: str = ""


def outline_of(soup: BeautifulSoup) -> Outline:
    return _Walk().over(soup)


def attribute(tag: Tag, name: str) -> str:
    return str(tag.attrs.get(name, ""))


def normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:MAX_LINE]).replace("\u200b", "").split())


class _Walk:
    def __init__(self) -> None:
        self._outline = Outline()
        self._in_main: list[Line] = []
        self._pieces: list[tuple[str, _Place]] = []
        self._depth = self._shallowest = 0

    def over(self, soup: BeautifulSoup) -> Outline:
        stack = [(iter(soup.contents), _Place(), "")]
        while stack:
            children, place, ending = stack[-1]
            for node in children:
                if type(node) is NavigableString:
                    self._add(node, place)
                elif isinstance(node, Tag) and (inner := self._enter(node, place)):
                    # Styled spans are often set apart on the screen, as the parts of a date on a badge are.
                    spaced = node.name in ("span", "time", "small") and "class" in node.attrs
                    edge = "\n" if node.name in _BLOCKS else " " if spaced else ""
                    self._edge(edge, place, len(stack))
                    if node.name == "time" and not inner.mute and (stamp := _stamp_of(node)):
                        self._add(f" {stamp} ", inner)
                        inner = inner._replace(mute=True)
                    stack.append((iter(node.contents), inner, " | " if node.name in ("td", "th") else edge))
                    break
            else:
                stack.pop()
                self._edge(ending, place, len(stack))
        self._end_line()
        self._outline.lines = self._in_main or self._outline.lines
        return self._outline

    def _add(self, text: str, place: _Place) -> None:
        if not self._outline.year and ("©" in text or "opyright" in text) and (year := _YEAR.search(text[:MAX_LINE])):
            self._outline.year = int(year[1])
        if not place.side and not place.mute and (self._pieces or text.strip(" |\t\r\n")):
            if not self._pieces:
                self._depth, self._shallowest = self._shallowest, MAX_LINES
            self._pieces.append((text, place))

    def _edge(self, edge: str, place: _Place, depth: int) -> None:
        if edge == "\n":
            self._end_line()
        elif edge:
            self._add(edge, place)
        if not self._pieces:
            self._shallowest = min(self._shallowest, depth)

    def _end_line(self) -> None:
        pieces, self._pieces = self._pieces, []
        if not pieces or len(self._outline.lines) >= MAX_LINES:
            return
        if not (text := normal(" ".join("".join(piece for piece, _ in pieces).split())).strip("| ")):
            return
        first = pieces[0][1]
        line = Line(text, self._depth, first.heading)
        line.link = next((place.link for piece, place in pieces if place.link and piece.strip()), "")
        if line.link:
            line.link_text = normal("".join(piece for piece, place in pieces if place.link == line.link))
        dated = [place for piece, place in pieces if (place.byline or place.struck) and re.search(r"\d", piece)]
        line.byline, line.struck = any(place.byline for place in dated), any(place.struck for place in dated)
        self._outline.lines.append(line)
        if first.main:
            self._in_main.append(line)

    def _enter(self, tag: Tag, place: _Place) -> _Place | None:
        """What surrounds the tag's children, or None if they are not read."""
        name, attributes = tag.name, tag.attrs
        if name == "script":
            if "ld+json" in attribute(tag, "type").lower():
                self._outline.scripts.append(tag.string or "")
            return None
        if name in ("style", "template") or (name == "noscript" and "data-footpath" in attributes):
            return None
        kind: _Kind = ""
        if attributes:
            self._note(tag, place)
            if name not in ("html", "body"):
                names = (attribute(tag, key)[:300] for key in ("id", "class", "itemprop"))
                kind = "byline" if "pubdate" in attributes else _kind_of(" ".join(names))
        role = attributes.get("role")
        if name == "main" or role == "main":
            return place._replace(main=True, side=False, byline=False)
        if name in ("nav", "aside", "dialog") or role in _SIDE_ROLES or kind == "side":
            return place._replace(side=True)
        if name in ("header", "footer") or kind == "edge":
            is_footer = name == "footer" and not place.article
            place = place if (place.main or place.article) and not is_footer else place._replace(side=True)
        if name in _UNREAD or "hidden" in attributes:
            return place._replace(mute=True)
        if name == "article":
            return place._replace(article=True)
        if kind == "byline":
            place = place._replace(byline=True)
        if name == "a":
            return place._replace(link=attribute(tag, "href"))
        if name in ("s", "del", "strike"):
            return place._replace(struck=True)
        return (
            place._replace(heading=int(name[1])) if len(name) == 2 and name[0] == "h" and name[1] in "123456" else place
        )

    def _note(self, tag: Tag, place: _Place) -> None:
        outline, attributes = self._outline, tag.attrs
        if "itemtype" in attributes or "typeof" in attributes or "event" in attribute(tag, "class"):
            types = f"{attribute(tag, 'itemtype')} {attribute(tag, 'typeof')}".split()
            if any(map(is_event_type, types)) or _EVENT_CLASSES & set(attribute(tag, "class").split()):
                outline.items.append((tag, place.side))
        if tag.name == "html":
            outline.locale = attribute(tag, "lang") or attribute(tag, "xml:lang")
        elif tag.name in ("meta", "time"):
            keys = ("property", "name", "itemprop", "http-equiv")
            key = next((attribute(tag, key) for key in keys if key in attributes), "").lower()
            value = attribute(tag, "content") or attribute(tag, "datetime")
            if key in ("content-language", "og:locale"):
                outline.locale = outline.locale or value
            elif _PUBLISHED.search(key) and not outline.published and (stamp := read_stamp(value[:10])):
                outline.published = day_of(stamp)


def is_event_type(name: str) -> bool:
    """schema.org's Event and its kinds, less those that are a step of a delivery or a publication."""
    kind = re.split("[/:#]", name.rstrip("/"))[-1]
    if kind in ("PublicationEvent", "DeliveryEvent", "OnDemandEvent"):
        return False
    return kind.endswith("Event") or kind in ("event", "Festival", "Hackathon", "CourseInstance", "EventSeries")


@lru_cache(4096)
def _kind_of(names: str) -> _Kind:
    words = names.lower().split()
    if any(map(_SIDE.fullmatch, words)):
        return "side"
    if any(map(_EDGE.fullmatch, words)):
        return "edge"
    return "byline" if any(_BYLINE.search(word) and not word.startswith("status") for word in words) else ""


def _stamp_of(tag: Tag) -> str:
    """What stands for a <time> in its line, unless its own text says more."""
    if (stamp := read_stamp(attribute(tag, "datetime"))) is None:
        return ""
    text = " ".join(child.string or "" for child in tag.contents[:10] if isinstance(child, Tag | NavigableString))[:200]
    shown = _SHOWS_TIME.search(text)
    if isinstance(stamp, datetime):
        # Systems that store only a day write it as midnight, or as noon in UTC.
        is_filler = stamp.isoformat()[11:] == "12:00:00+00:00" or stamp.isoformat()[11:19] == "00:00:00"
        if shown or not is_filler:
            return stamp.isoformat()
    hours = re.search(r"\d\d?(?:[:h]\d| ?[ap]\.?m| ?uhr).*", text, re.I) if shown else None
    return f"{day_of(stamp)} {hours[0] if hours else ''}"
