"""The one walk over a page's tree. It lists the tags and the blocks of text, each with the region that it is in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from bs4 import Tag
from bs4.element import NavigableString, PageElement
from msgspec import Struct
from msgspec.structs import replace

from recommender.catalog import regions
from recommender.catalog.regions import Region, Zone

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
_TRAILING_COMMA = re.compile(r",(?=\s{0,200}[}\]])")


class Context(Struct):
    """What a tag or a piece of text is inside of. A tag counts as inside itself."""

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
    pieces: list[tuple[str, Context]]


@dataclass
class Document:
    tags: list[tuple[Tag, Context]] = field(default_factory=list)
    blocks: list[TextBlock] = field(default_factory=list)
    json_ld: list[dict[str, Any]] = field(default_factory=list)  # every object, however deep

    def named(self, *names: str) -> Iterator[tuple[Tag, Context]]:
        return (pair for pair in self.tags if pair[0].name in names)

    @property
    def language(self) -> str:
        """The language tag that the page declares, or ""."""
        for tag, _ in self.named("html", "meta"):
            keys = {attribute(tag, key).lower() for key in ("property", "name", "http-equiv")}
            stated = attribute(tag, "content") if keys & {"content-language", "og:locale"} else ""
            if found := attribute(tag, "lang") or attribute(tag, "xml:lang") if tag.name == "html" else stated:
                return found
        return ""


def walk(soup: Tag) -> Document:
    """List a page's tags and text in order. It does not recurse, since pages can nest without end."""
    document, zones = Document(), [Zone(Region.CONTENT)]
    pieces: list[tuple[str, Context]] = []  # of the block that is open, if one is
    shallowest = 0  # the least depth since the last block ended
    stack: list[tuple[Iterator[PageElement], Context, Tag, str | None]] = []
    children, context = iter(soup.contents), Context(zones[0])
    owner = soup  # the innermost block element
    ending: str | None = None  # what the innermost element adds to the text when it closes
    while True:
        node = next(children, None)
        text: str | None = None
        if type(node) is NavigableString:
            text = node
            if context.link:
                context.zone.linked += len(node.strip())
            else:
                context.zone.prose += len(node.strip())
        elif isinstance(node, Tag) and is_read(node):
            stack.append((children, context, owner, ending))
            children, context = iter(node.contents), _enter(node, context, zones)
            document.tags.append((node, context))
            if node.name in _BLOCKS:
                pieces, owner, ending = [], node, "\n"
            elif node.name in ("td", "th"):
                ending = CELL_END
            else:
                is_spaced = node.name == "time" or (node.name in ("span", "small") and "class" in node.attrs)
                text = ending = GAP if is_spaced and not context.code else None
            if not pieces:
                shallowest = min(shallowest, len(stack))
        elif node is None:
            if not stack:
                break
            text = ending
            children, context, owner, ending = stack.pop()
            if text == "\n":
                pieces, text = [], None
            if not pieces:
                shallowest = min(shallowest, len(stack) + 1)
        elif isinstance(node, Tag) and node.name == "script" and "ld+json" in attribute(node, "type").lower():
            document.json_ld += _objects_in(node.string or "")
        if text is not None and (pieces or text.strip() or context.time):
            if not pieces:
                document.blocks.append(TextBlock(owner, shallowest, pieces))
                shallowest = len(stack) + 2
            pieces.append((text, context))
    regions.assign(zones)
    return document


def is_read(tag: Tag) -> bool:
    """Whether the walk goes into a tag. Scripts, styles and Footpath's own insertions are no part of the page."""
    name = tag.name
    return name not in ("script", "style", "template") and not (name == "noscript" and "data-footpath" in tag.attrs)


def attribute(tag: Tag, name: str) -> str:
    return str(tag.attrs.get(name, ""))


def _enter(tag: Tag, context: Context, zones: list[Zone]) -> Context:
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
