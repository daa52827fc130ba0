"""A page's main content as paragraphs, and as sentences without clocks, counters and teasers, for detecting edits."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from bs4 import Tag

from recommender.catalog.document import Ancestry, Document
from recommender.catalog.events.dates import DIGIT
from recommender.catalog.regions import Region, Zone

_MAX_PARAGRAPHS = 20_000
_MAX_TERM = 1000
_LINK_LIST_SHARE = 0.6
MAX_SENTENCES = 3000
_MAX_SENTENCE = 1000
_CARD_CHARACTERS = 500

_TEASER = re.compile(
    r"(?:you (?:may|might) (?:also )?(?:like|enjoy)|(?:see|read) (?:also|next)|also read|related|recommended|trending"
    r"|featured|sponsored|don.t miss|random \w+|\w+ of the day)\s*:|did you know\s*[:?]",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?:(?<=[^\W\d].)\s+|(?<=\d.)\s+(?=[A-Z][a-z]* [^\W\d]))|[。|·•]")

_NUMBER = r"\d[\d,.]{0,14}+"
_UNITS = r"(?:(?:sec|second|min|minute|hr|hour|day|week|month|year|moment)s?|[smhdwy])"
_SPAN = rf"(?:\b(?:\d++|an?|one|a few|several) ?{_UNITS}\b(?:,| and)? ?){{1,4}}"
_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
_NAMES = "|".join([*calendar.month_name[1:], *_MONTHS, *calendar.day_name, *calendar.day_abbr]).lower()
_MOMENT = rf"(?:[\s,:./+-]|\d++(?:st|nd|rd|th|t|z)?|(?:{_NAMES}|at|on|in|of|is|am|pm|utc|[a-z]{{1,2}}[sdm]t|ms)\b)++"
_NOISES = [
    rf"(?:\b(?:about|over|almost|less than) )?{_SPAN}(?:ago|left|to go|remaining)\b|\bjust now\b",
    r"\b(?:vor|il y a|hace|há) (?:\d++|einer?m?|une?|una|uma?) (?:se|min|stund|h|tag|jour|d|woch|m|jahr|a)\w*",
    # What follows these words is the time of the request, or moves whenever anything does.
    r"(?:\b(?:(?:last )?updated|last (?:modified|checked|refreshed)|generated|rendered|page (?:loaded|served)"
    r"|(?:server|current|local) (?:time|date)|time (?:is )?now|the time is(?= \d\d?:\d\d\.?$)|today is"
    r"|it(?: is|.s) (?:now|currently)(?= \d\d?:)"
    rf"|copyright|aktualisiert(?: am)?|mis à jour(?: le)?)\b|©){_MOMENT}",
]
_COUNTS = [  # each of these has a digit
    r"\b\d++ \w+ (?:fa|geleden|sedan|temu|назад)\b",
    r"\b\d\d?:\d\d:\d\d(?:\.\d++)?(?: ?[ap]m\b)?",
    rf"\b{_NUMBER} ?[km]?\+? (?:page ?)?(?:view|visit|visitor|hit|like|comment|share|download|read|reader|vote"
    r"|follower|aufruf|besucher|kommentar|vue|visite|visita|vista)[es]?\b(?! (?:per|a|at|are|may|can)\b)",
    rf"\b{_NUMBER} (?:\w+ ){{1,3}}(?:online now|online$|viewing|reading this|(?:have )?(?:read|viewed) this)",
    rf"\b(?:viewed|read|visited|downloaded|shared|accessed) {_NUMBER} times?\b",
    rf"\b(?:views|visits|visitors|hits|likes|comments|shares|downloads|online|visitor (?:number|no\.?|count)"
    rf"|visitor(?= #))(?: today| so far)?[ :#]++{_NUMBER}",
    r"\b(?=[a-z_-]{0,40}\d)(?=[\d_-]{0,40}[a-z])(?:[0-9a-f]{8}[0-9a-f-]*+|\w{16,}+)",
]
# They are tried only where a word starts, which is several times faster.
_NOISE, _NOISE_IN_WORDS = (
    re.compile(rf"(?:\b(?=\w)|(?=©))(?:{'|'.join(one)})") for one in (_NOISES + _COUNTS, _NOISES)
)
_HAS_MEANING = re.compile(r"[^\W\d_]{3}|[$£€¥₹]|[^\x00-\u2e7f]")
_ONLY_A_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")


class Paragraph(NamedTuple):
    tag: Tag
    text: str
    linked: int  # characters within links to other pages
    hrefs: list[str]  # of those links
    start: Ancestry  # of its first words

    @property
    def is_prose(self) -> bool:
        """Whether it is running text, and not mostly links."""
        return self.linked < len(self.text) * _LINK_LIST_SHARE


def paragraphs_of(document: Document) -> list[Paragraph]:
    found: list[Paragraph] = []
    for block in document.blocks:
        pieces = [pair for pair in block.pieces if pair[1].zone.region is Region.CONTENT]
        if not (text := " ".join("".join([piece for piece, _ in pieces]).split())):
            continue
        links = [(piece, context.link) for piece, context in pieces if context.link and context.link[0] != "#"]
        linked, hrefs = sum(len(piece.strip()) for piece, _ in links), [href for _, href in links]
        # A definition stays with its term, as a cell does with its row, so that a number keeps its label.
        if block.tag.name == "dd" and found and found[-1].tag.name == "dt" and len(found[-1].text) < _MAX_TERM:
            term = found.pop()
            found.append(
                Paragraph(term.tag, f"{term.text} {text}", term.linked + linked, term.hrefs + hrefs, term.start)
            )
        else:
            found.append(Paragraph(block.tag, text, linked, hrefs, pieces[0][1]))
        if len(found) == _MAX_PARAGRAPHS:
            break
    return found


def all_text(document: Document) -> str:
    """Return the main content with its links, comments, footnotes and boxes, but no widget or hidden text."""

    def is_shown(zone: Zone) -> bool:
        return zone.region in (Region.CONTENT, Region.RELATED) or (zone.in_main and zone.region is Region.FURNITURE)

    return " ".join("".join(text for text, at in block.pieces if is_shown(at.zone)) for block in document.blocks)


def sentences(paragraphs: list[Paragraph]) -> dict[str, str]:
    """Return the distinct sentences of the main content, in lower case and without noise, each with its own text."""
    found: dict[str, str] = {}
    texts = _prose(paragraphs)
    every = (sentence for text in texts for sentence in _SENTENCE_END.split(text, MAX_SENTENCES))
    for sentence in islice(every, MAX_SENTENCES):
        noise = _NOISE if DIGIT.search(sentence) else _NOISE_IN_WORDS
        quiet = " ".join(noise.sub(" ", sentence[:_MAX_SENTENCE].casefold()).split()).strip(" .,:;")
        # A number with no word or currency beside it is a clock or a counter.
        if _HAS_MEANING.search(quiet) or _ONLY_A_DATE.search(quiet):
            found.setdefault(quiet + sentence[_MAX_SENTENCE:], sentence.strip())
    return found


def is_stable(text: str) -> bool:
    """Whether a text holds no clock, counter or token, and is no teaser."""
    return not (_NOISE.search(text.casefold()) or _TEASER.match(text))


def is_todays_date(sentence: str, today: date) -> bool:
    """Whether a sentence says little but today's date, in any time zone."""
    if len(sentence) > 50 or not (numbers := {int(digits) for digits in re.findall(r"\d+", sentence)}):
        return False
    words = re.findall(r"[^\W\d]{3,}", sentence)
    return len(words) <= 3 and any(
        {day.day, day.year} <= numbers and (day.month in numbers or _MONTHS[day.month - 1] in sentence)
        for day in (today + timedelta(days) for days in (-1, 0, 1))
    )


def _prose(paragraphs: list[Paragraph]) -> Iterator[str]:
    """Yield the text of each paragraph, except links to other pages and the teaser cards that such links head."""
    at = 0
    while at < len(paragraphs):
        tag, text, linked, *_ = paragraph = paragraphs[at]
        at += 1
        if tag.name in ("h2", "h3", "h4", "h5") and linked >= len(text) * 0.9:
            at += _card_length(tag, paragraphs[at : at + 6])
        elif paragraph.is_prose and not _TEASER.match(text):
            yield text


def _card_length(heading: Tag, following: list[Paragraph]) -> int:
    """Return how many of the following paragraphs share a small box with a linked heading."""
    box = heading.parent.parent if heading.parent and heading.parent.name == "header" else heading.parent
    within = [one.text for one in following if any(tag is box for tag in (one.tag, *one.tag.parents))]
    small = len(within) < 6 and sum(map(len, within)) <= _CARD_CHARACTERS
    return len(within) if small and box is not None and box.name not in ("main", "body") else 0
