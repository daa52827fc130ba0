"""The one walk over a page's tree. It lists the tags and the blocks of text, each with the region that it is in."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from bs4 import Tag
from bs4.element import PageElement
from msgspec import Struct
from msgspec.structs import replace

from recommender.catalog import regions
from recommender.catalog.regions import Region, Zone
from recommender.catalog.soup import ShownText
from recommender.catalog.words import clipped

MAX_TEXT = 200
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Pieces that the walk adds to a block. In plain text the first is nothing, and the second is white space.
GAP = ""  # at each edge of a styled span, which is often set apart on the screen
CELL_END = "\x1f"

_BLOCKS = HEADINGS | frozenset(
    """address article aside blockquote body br caption dd details div dl dt fieldset figcaption figure footer form
    header hr li main nav ol p pre section summary table tr ul""".split()
)
_FLAG_OF_TAG = {
    **dict.fromkeys(("code", "pre"), "code"),
    **dict.fromkeys(("blockquote", "figcaption"), "quoted"),
    **dict.fromkeys(("s", "del", "strike"), "struck"),
    **dict.fromkeys(("svg", "noscript"), "inert"),
    "article": "article",
    "form": "form",
}
_BYLINE = re.compile(
    r"(?:^|[-_])(?:(?:date)?(?:published|modified|created)|updated|pub(?:lish)?[-_]?date|byline|dateline|posted|"
    r"submitted|timestamp|(?:post|entry|article|news|blog)[-_]{0,2}(?:date|meta|time))(?:$|[-_])"
)
_REFERENCES = re.compile(r"ref(?:erence)?s?(?:list)?")
_LANGUAGE_NAMES = ("content-language", "og:locale")
# Controls and direction overrides could garble a terminal, or the text around a title.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
_TRAILING_COMMA = re.compile(r",(?=\s{0,200}[}\]])")


class Ancestry(Struct):
    """The context of a tag or a piece of text: the elements around it. A tag counts as inside itself."""

    zone: Zone
    link: str = ""  # the href
    heading: int = 0  # its level
    time: Tag | None = None
    article: bool = False
    form: bool = False
    code: bool = False
    quoted: bool = False  # a quotation, a caption or a list of references
    struck: bool = False
    byline: bool = False  # markup that gives the page's author or date
    inert: bool = False  # <svg> or <noscript>, whose title or refresh is not the page's

    @property
    def region(self) -> Region:
        return self.zone.region


class TextBlock(Struct):
    """The text between two line breaks of the layout: a paragraph, a heading, a row."""

    tag: Tag  # the innermost block element around it
    depth: int  # of the innermost element that holds both this block and the one before
    pieces: list[tuple[str, Ancestry]]


class Document:
    """A page's tags and blocks of text, in order. The walk recurses, so the tree's depth must be limited."""

    def __init__(self, soup: Tag) -> None:
        self.tags: list[tuple[Tag, Ancestry]] = []
        self.blocks: list[TextBlock] = []
        self.json_ld: list[dict[str, Any]] = []  # every object, however deep
        self._by_name = defaultdict[str, list[tuple[Tag, Ancestry]]](list)
        self._zones = [Zone(Region.CONTENT)]
        self._pieces: list[tuple[str, Ancestry]] = []  # of the block that is open, if one is
        self._shallowest = 0  # the least depth since the last block ended
        self._walled: set[str] = set()  # the classes, as selectors, of what the page says is behind a paywall
        self._walk(soup, Ancestry(self._zones[0]), soup, 1)
        regions.assign(self._zones)

    def named(self, *names: str) -> Iterator[tuple[Tag, Ancestry]]:
        """The tags with these names, in order within each name."""
        return (pair for name in names for pair in self._by_name.get(name, ()))

    @cached_property
    def scopes(self) -> list[tuple[Tag, Ancestry]]:
        """The tags that may hold a thing of microdata, RDFa or a microformat: see `structured`."""
        return [
            (tag, context)
            for tag, context in self.tags
            if "itemtype" in (attrs := tag.attrs) or "typeof" in attrs or "event" in attrs.get("class", "")
        ]

    @property
    def language(self) -> str:
        """The language tag that the page declares, or ""."""
        stated = [attribute(tag, "lang") or attribute(tag, "xml:lang") for tag, _ in self.named("html")]
        return next(filter(None, [*stated, *meta_values(self, _LANGUAGE_NAMES)]), "")

    def _walk(self, parent: Tag, context: Ancestry, owner: Tag, depth: int) -> None:
        """Read what is in `parent`. `owner` is the innermost block element around it."""
        for node in parent.contents:
            if depth < self._shallowest and not self._pieces:
                self._shallowest = depth
            if isinstance(node, ShownText):
                if size := len(node.strip()):
                    context.zone.characters += size
                    context.zone.prose += 0 if context.link else size
                if self._pieces:
                    self._pieces.append((node, context))
                elif size or context.time:
                    self._add(node, context, owner, depth)
            elif not isinstance(node, Tag) or (name := node.name) in ("style", "template"):
                continue
            elif name == "script":
                if "ld+json" in attribute(node, "type").lower():
                    self.json_ld += (objects := list(_objects_in(node.string or "")))
                    self._walled.update(str(one.get("cssSelector")) for one in objects if _is_walled(one))
            elif name == "noscript" and "data-footpath" in node.attrs:
                node.contents.clear()  # Footpath's own suggestions are no part of the page
            else:
                has_class = "class" in (attrs := node.attrs)
                classes = str(attrs["class"])[:900] if has_class else ""
                is_plain = len(attrs) == has_class and _changes_nothing(name, classes)
                inner = context if is_plain else _enter(node, context, self._zones)
                if self._walled and any(f".{one}" in self._walled for one in classes.split()):
                    self._zones.append(zone := Zone(Region.WIDGET, inner.zone, may_wrap=True))
                    inner = replace(inner, zone=zone)
                self.tags.append(pair := (node, inner))
                self._by_name[name].append(pair)
                if name in _BLOCKS:
                    self._pieces, self._shallowest = [], min(self._shallowest, depth)
                    self._walk(node, inner, node, depth + 1)
                    self._pieces = []
                    continue
                is_styled = has_class and name in ("span", "small") and not inner.code
                if is_spaced := is_styled or name == "time":
                    self._add(GAP, inner, owner, depth)
                self._walk(node, inner, owner, depth + 1)
                if is_spaced or name in ("td", "th"):
                    self._add(GAP if is_spaced else CELL_END, context, owner, depth)

    def _add(self, text: str, context: Ancestry, owner: Tag, depth: int) -> None:
        if not self._pieces:
            if not (text.strip() or context.time):
                return
            self.blocks.append(TextBlock(owner, self._shallowest, self._pieces))
            self._shallowest = depth + 1
        self._pieces.append((text, context))


def attribute(tag: Tag, name: str) -> str:
    return str(tag.attrs.get(name, ""))


def meta_name(tag: Tag) -> str:
    names = (attribute(tag, key).lower() for key in ("property", "name", "itemprop", "http-equiv"))
    return next(filter(None, names), "")


def meta_values(document: Document, names: tuple[str, ...]) -> Iterator[str]:
    return (attribute(tag, "content") for tag, _ in document.named("meta") if meta_name(tag) in names)


def inside(tag: Tag) -> list[PageElement]:
    """Return only the first nodes in a tag, since one that is never closed holds the rest of the page."""
    return list(islice(tag.descendants, MAX_TEXT))


def lineage(tag: Tag, parents: int) -> list[Tag]:
    """Return a tag and its nearest parents."""
    return [tag, *islice(tag.parents, parents)]


def text_in(tag: Tag) -> str:
    """Return the tidy text in a tag, or else the alt text of its images."""
    words, pictures = [], []
    for node in inside(tag):
        if isinstance(node, ShownText):
            words.append(node[: 20 * MAX_TEXT])
        elif isinstance(node, Tag) and (node.name in _BLOCKS or node.name in ("td", "th", "time", "small")):
            words.append(" ")
        elif isinstance(node, Tag) and node.name == "img":
            pictures.append(attribute(node, "alt"))
    return tidy("".join(words)) or tidy(" ".join(pictures))


def tidy(text: str) -> str:
    """Return text that is safe to show: one line of at most MAX_TEXT characters, with no control characters."""
    return clipped(" ".join(_CONTROLS.sub("", text[: 20 * MAX_TEXT]).split()), MAX_TEXT)


@lru_cache(4096)
def _changes_nothing(name: str, classes: str) -> bool:
    """Whether a tag with no attribute but its class leaves every context as it is. Most tags do."""
    outermost = Ancestry(Zone(Region.CONTENT))
    return _enter(Tag(name=name, attrs={"class": classes}), outermost, []) is outermost


def _enter(tag: Tag, context: Ancestry, zones: list[Zone]) -> Ancestry:
    """Return the context inside a tag, and add the zone that it starts to `zones`."""
    name, attributes = tag.name, tag.attrs
    if zone := regions.zone_of(tag, context.zone, context.article):
        zones.append(zone)
        context = replace(context, zone=zone, byline=context.byline and zone.region is not Region.CONTENT)
    if name == "a":
        context = replace(context, link=attribute(tag, "href"))
    elif name in _FLAG_OF_TAG:
        context = replace(context, **{_FLAG_OF_TAG[name]: True})
    elif name in HEADINGS:
        context = replace(context, heading=int(name[1]))
        context.zone.headings.add(context.heading)
    elif name == "time":
        context = replace(context, time=tag)
    if attributes and not context.code and name not in ("html", "body", "main", "article"):
        names = f"{attributes.get('id', '')} {attributes.get('class', '')} {attributes.get('itemprop', '')}"[:900]
        if flag := "byline" if "pubdate" in attributes else _flag_of_names(names, name in _BLOCKS):
            context = replace(context, **{flag: True})
    return context


@lru_cache(4096)
def _flag_of_names(names: str, is_block: bool) -> str:
    words = names.lower().split()
    if is_block and any(map(_REFERENCES.fullmatch, words)):
        return "quoted"
    return "byline" if any(_BYLINE.search(word) and not word.startswith("status") for word in words) else ""


def _is_walled(part: dict[str, Any]) -> bool:
    return "cssSelector" in part and str(part.get("isAccessibleForFree")).lower().endswith("false")


def _objects_in(script: str) -> Iterator[dict[str, Any]]:
    # Comment or CDATA marks around the data, and a comma too many, are common.
    start = re.search(r"\{|\[\s{0,200}\{", script)
    data = _TRAILING_COMMA.sub("", script[start.start() :]) if start else ""
    try:
        stack = [json.JSONDecoder(strict=False).raw_decode(data)[0]]
    except (ValueError, RecursionError):
        return
    while stack:
        node = stack.pop()
        if isinstance(node, dict):
            yield node
            stack += reversed(node.values())
        elif isinstance(node, list):
            stack += reversed(node)
