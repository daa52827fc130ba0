"""A page's main text as sentences, without what changes by itself: clocks, counters, tokens and teasers."""

import calendar
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice

from bs4 import Tag

MAX_SENTENCES = 3000
_MAX_SENTENCE = 1000
_MAX_BLOCKS = 20_000
_CARD_CHARACTERS = 500

# Cells stay with their row, and a definition with its term, so that a number keeps the words that explain it.
_BLOCKS = frozenset(
    "address article blockquote br caption details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr li"
    " main ol p pre section summary table tr ul".split()
)
_NOT_PROSE = frozenset("button head iframe marquee noscript output select svg textarea title".split())
_WIDGET = re.compile(
    r"(?<![a-z])(?:teasers?|related|recommend(?:ed|ations?)|carousel|slider|slideshow|rotat(?:or|ing)|random|ticker"
    r"|promos?|ads?|advert\w*|sponsored|trending|popular|testimonials?|clock|countdown|counter|views|timeago|weather"
    r"|cookies?|comments|qotd|of.the.day)(?![a-z])"
)
_TEASER = re.compile(
    r"(?:you (?:may|might) (?:also )?(?:like|enjoy)|(?:see|read) (?:also|next)|also read|related|recommended|trending"
    r"|featured|sponsored|don.t miss|random \w+|\w+ of the day)\s*:|did you know\s*[:?]",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[^\W\d][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z][a-z]* [^\W\d])|[。|·•]")

_NUMBER = r"\d[\d,.]{0,14}+"
_UNITS = r"(?:(?:sec|second|min|minute|hr|hour|day|week|month|year|moment)s?|[smhdwy])"
_SPAN = rf"(?:\b(?:\d++|an?|one|a few|several) ?{_UNITS}\b(?:,| and)? ?){{1,4}}"
_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
_NAMES = "|".join([*calendar.month_name[1:], *_MONTHS, *calendar.day_name, *calendar.day_abbr]).lower()
_MOMENT = rf"(?:[\s,:./+-]|\d++(?:st|nd|rd|th|t|z)?|(?:{_NAMES}|at|on|in|of|is|am|pm|utc|[a-z]{{1,2}}[sdm]t|ms)\b)++"
_NOISE = re.compile(
    "|".join(
        [
            rf"(?:\b(?:about|over|almost|less than) )?{_SPAN}(?:ago|left|to go|remaining)\b|\bjust now\b",
            r"\b(?:vor|il y a|hace|há) (?:\d++|einer?m?|une?|una|uma?) (?:se|min|stund|h|tag|jour|d|woch|m|jahr|a)\w*",
            r"\b\d++ \w+ (?:fa|geleden|sedan|temu|назад)\b",
            # What follows these words is the time of the request, or moves whenever anything does.
            r"(?:\b(?:(?:last )?updated|last (?:modified|checked|refreshed)|generated|rendered|page (?:loaded|served)"
            r"|(?:server|current|local) (?:time|date)|time (?:is )?now|the time is(?= \d\d?:\d\d\.?$)|today is"
            r"|it(?: is|.s) (?:now|currently)(?= \d\d?:)"
            rf"|copyright|aktualisiert(?: am)?|mis à jour(?: le)?)\b|©){_MOMENT}",
            r"\b\d\d?:\d\d:\d\d(?:\.\d++)?(?: ?[ap]m\b)?",
            rf"\b{_NUMBER} ?[km]?\+? (?:page ?)?(?:view|visit|visitor|hit|like|comment|share|download|read|reader|vote"
            r"|follower|aufruf|besucher|kommentar|vue|visite|visita|vista)[es]?\b(?! (?:per|a|at|are|may|can)\b)",
            rf"\b{_NUMBER} (?:\w+ ){{1,3}}(?:online now|online$|viewing|reading this|(?:have )?(?:read|viewed) this)",
            rf"\b(?:viewed|read|visited|downloaded|shared|accessed) {_NUMBER} times?\b",
            rf"\b(?:views|visits|visitors|hits|likes|comments|shares|downloads|online|visitor (?:number|no\.?|count)"
            rf"|visitor(?= #))(?: today| so far)?[ :#]++{_NUMBER}",
            r"\b(?=[a-z_-]{0,40}\d)(?=[\d_-]{0,40}[a-z])(?:[0-9a-f]{8}[0-9a-f-]*+|\w{16,}+)",
        ]
    )
)
_HAS_MEANING = re.compile(r"[^\W\d_]{3}|[$£€¥₹]|[^\x00-\u2e7f]")
_ONLY_A_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")


@dataclass
class _Block:
    tag: Tag | None
    pieces: list[str] = field(default_factory=list)
    linked: int = 0  # characters within links


def sentences(nodes: Iterable[tuple[Tag | str, bool]]) -> list[str]:
    """`nodes` are a page's tags and text in order, each with whether it is in the main content."""
    found: dict[str, None] = {}
    every = (sentence for text in _prose(_blocks(nodes)) for sentence in _SENTENCE_END.split(text, MAX_SENTENCES))
    for sentence in islice(every, MAX_SENTENCES):
        quiet = " ".join(_NOISE.sub(" ", sentence[:_MAX_SENTENCE].casefold()).split()).strip(" .,:;")
        # A number with no word or currency beside it is a clock or a counter.
        if _HAS_MEANING.search(quiet) or _ONLY_A_DATE.search(quiet):
            found[quiet + sentence[_MAX_SENTENCE:]] = None
    return list(found)


def tells_the_date(sentence: str, today: date) -> bool:
    """Whether it says little but today's date, in whichever time zone."""
    if len(sentence) > 50 or not (numbers := {int(digits) for digits in re.findall(r"\d+", sentence)}):
        return False
    words = re.findall(r"[^\W\d]{3,}", sentence)
    return len(words) <= 3 and any(
        {day.day, day.year} <= numbers and (day.month in numbers or _MONTHS[day.month - 1] in sentence)
        for day in (today + timedelta(days) for days in (-1, 0, 1))
    )


def _blocks(nodes: Iterable[tuple[Tag | str, bool]]) -> list[_Block]:
    # By the id of a tag: the block that it is in, and whether it is in a link. Tags that are left out are absent.
    inside: dict[int, tuple[Tag | None, bool]] = {}
    blocks = [_Block(None)]
    for node, in_main in nodes:
        if len(blocks) > _MAX_BLOCKS:
            break
        parent = getattr(node, "parent", None)
        at_top = parent is None or parent.parent is None
        if (around := (None, False) if at_top else inside.get(id(parent))) is None:
            continue
        owner, in_link = around
        if isinstance(node, str):
            if in_main:
                if blocks[-1].tag is not owner:
                    blocks.append(_Block(owner))
                blocks[-1].pieces.append(node)
                blocks[-1].linked += len(node.strip()) if in_link else 0
        elif not _is_left_out(node, in_main):
            if node.name in _BLOCKS:
                blocks.append(_Block(owner := node))
            elif node.name in ("td", "th", "dd"):
                blocks[-1].pieces.append(" ")
                owner = blocks[-1].tag if node.name == "dd" else owner
            inside[id(node)] = owner, in_link or (node.name == "a" and not str(node.get("href", "#")).startswith("#"))
    return blocks


def _is_left_out(tag: Tag, in_main: bool) -> bool:
    if tag.name in _NOT_PROSE or tag.has_attr("hidden") or tag.get("role") in ("timer", "marquee"):
        return True
    if "display:none" in str(tag.get("style", "")).replace(" ", ""):
        return True
    # The wrappers of a whole page often carry such words as classes: "has-slider", "tag-weather".
    if not in_main or tag.name in ("html", "body", "main", "article"):
        return False
    names = f"{tag.get('id', '')} {tag.get('class', '')}"[:500].lower()
    return bool(_WIDGET.search(names)) and not _holds_the_page(tag)


def _holds_the_page(tag: Tag) -> bool:
    for count, node in enumerate(tag.descendants):
        if count > 300 or (isinstance(node, Tag) and node.name in ("h1", "main")):
            return True
    return False


def _prose(blocks: list[_Block]) -> Iterator[str]:
    """The text of blocks, except of those that only point to another page, and of the cards that they head."""
    texts = [(block, text) for block in blocks if (text := " ".join("".join(block.pieces).split()))]
    at = 0
    while at < len(texts):
        block, text = texts[at]
        at += 1
        if block.tag is not None and block.tag.name in ("h2", "h3", "h4", "h5") and block.linked >= len(text) * 0.9:
            at += _card_after(block.tag, texts[at : at + 6])
        elif block.linked < len(text) * 0.6 and not _TEASER.match(text):
            yield text


def _card_after(heading: Tag, following: list[tuple[_Block, str]]) -> int:
    """How many of the following blocks share a small box with a linked heading."""
    box = heading.parent.parent if heading.parent and heading.parent.name == "header" else heading.parent
    within = [
        text for block, text in following if block.tag and any(tag is box for tag in (block.tag, *block.tag.parents))
    ]
    small = len(within) < 6 and sum(map(len, within)) <= _CARD_CHARACTERS
    return len(within) if small and box is not None and box.name not in ("main", "body") else 0
