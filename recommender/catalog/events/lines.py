"""A page's main content as lines, and as passages: the card, row, section or sentence around each date."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from bs4 import Tag
from bs4.element import NavigableString

from recommender.catalog.document import CELL_END, Ancestry, Document, attribute
from recommender.catalog.events import cues
from recommender.catalog.events.dates import DIGIT, WrittenDate, find_dates
from recommender.catalog.events.event import day_of, read_stamp
from recommender.catalog.events.language import Language
from recommender.catalog.regions import Region

MAX_LINES = 20_000
MAX_LINE = 2000
SHORT_LINE = 100  # a row or a label is shorter than this

_SHOWS_TIME = re.compile(r"\d(?:[:h]\d| ?[ap]\.?m| ?uhr)|noon", re.I)
MAX_DATES = 1500
MAX_DATES_IN_LINE = 24
MAX_DIGITS_READ = 400_000  # characters, in lines that have a digit
_REACH = 12  # lines on each side of the date
_YEAR = re.compile(r"(?<![\d/#-])(?:19|20)\d\d(?!\d| ?[-–/] ?\d)")


@dataclass(slots=True, eq=False)
class Line:
    text: str
    depth: int  # of the innermost element that holds both this line and the one before
    heading: int = 0  # its level
    link: str = ""  # the first href
    link_text: str = ""
    byline: bool = False  # its markup says that it dates the page
    struck: bool = False


def lines_of(document: Document) -> Iterator[Line]:
    """Yield a line for each block of content. Widgets count, since sites list their events as teasers."""
    depth, time, stamp = 0, None, ""
    for block in document.blocks:
        depth, pieces = min(depth, block.depth), []
        for text, context in block.pieces:
            if context.code or context.quoted or context.region > Region.WIDGET:
                continue
            if context.time is not time:
                time = context.time
                if stamp := _stamp_of(time) if time else "":
                    pieces.append((f" {stamp} ", context))
            if not stamp:
                pieces.append((" | " if text == CELL_END else text or " ", context))
        if line := _line(pieces, depth):
            yield line
            depth = MAX_LINES


def normal(text: str) -> str:
    """Return the start of a text with compatibility forms, such as full-width digits, made plain."""
    return " ".join(unicodedata.normalize("NFKC", text[:MAX_LINE]).replace("\u200b", "").split())


def _line(pieces: list[tuple[str, Ancestry]], depth: int) -> Line | None:
    if not (text := normal(" ".join("".join([piece for piece, _ in pieces]).split())).strip("| ")):
        return None
    worded = [(piece, context) for piece, context in pieces if piece.strip()]
    line = Line(text, depth, worded[0][1].heading)
    line.link = next((context.link for _, context in worded if context.link), "")
    if line.link:
        line.link_text = normal("".join(piece for piece, context in pieces if context.link == line.link))
    dated = [context for piece, context in worded if (context.byline or context.struck) and re.search(r"\d", piece)]
    line.byline, line.struck = any(one.byline for one in dated), any(one.struck for one in dated)
    return line


def _stamp_of(tag: Tag) -> str:
    """Return the text that replaces a <time> in its line: its `datetime`, and any time that only its words give."""
    if (stamp := read_stamp(attribute(tag, "datetime")[:100])) is None:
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


@dataclass
class Passage:
    line: Line
    dates: list[WrittenDate]
    headings: list[Line]  # the headings above it, outermost first
    year: int | None  # that it is listed under
    before: list[Line]
    after: list[Line]


def passages_of(lines: list[Line], language: Language) -> list[Passage]:
    lines = _join_badges(lines, language)
    found: dict[int, Passage] = {}
    headings: list[Line] = []
    year, year_level, year_used = None, 0, False
    budget, room = MAX_DIGITS_READ, MAX_DATES
    for number, line in enumerate(lines):
        dates = []
        if DIGIT.search(line.text):
            budget -= len(line.text)
            dates = find_dates(line.text, language)[:MAX_DATES_IN_LINE]
        if line.heading and len(line.text) < 30 and (cues.WHEN.is_all_of(line.text) or cues.WHERE.is_all_of(line.text)):
            line.heading = 0  # it labels a field of the event, and begins nothing new
        if line.heading:
            headings = [*(above for above in headings if above.heading < line.heading), line]
            year = None if line.heading <= year_level and year_used else year
        is_caption = line.heading or (len(line.text) < 40 and not line.text[5:6].isupper())
        if not dates and is_caption and (named := _YEAR.search(line.text)):
            year, year_level, year_used = int(named[0]), line.heading, False
        if dates:
            year_used, room = True, room - len(dates)
            found[number] = Passage(line, dates, headings, year, [], [])
        if budget < 0 or room <= 0:
            break
    _surround(found, lines)
    return list(found.values())


def _surround(passages: dict[int, Passage], lines: list[Line]) -> None:
    """Give each passage its lines: the largest element with no other date, or in flat text, heading to heading."""
    numbers = [-1, *passages, len(lines)]
    gaps = [0, *(min(line.depth for line in lines[one + 1 : other + 1]) for one, other in pairwise(passages)), 0]
    for at, (number, passage) in enumerate(passages.items()):
        floor, ceiling = max(numbers[at] + 1, number - _REACH), min(numbers[at + 2], number + _REACH + 1)
        shared = max(gaps[at], gaps[at + 1])
        first, last = number, number + 1
        while first > floor and lines[first].depth > shared:
            first -= 1
        while last < ceiling and lines[last].depth > shared:
            last += 1
        if not any(line.heading for line in lines[first:last]) or last - first == 1:
            level = [
                at for at in range(floor, first) if all(line.depth >= shared for line in lines[at + 1 : first + 1])
            ]
            if not passage.line.heading:
                first = next((at for at in reversed(level) if lines[at].heading), first)
            while last < ceiling and lines[last].depth >= shared and not lines[last].heading and last - number < 6:
                if last > number + 1 and lines[last].depth == shared < lines[last - 1].depth:
                    break  # the next card
                last += 1
        passage.before, passage.after = lines[first:number], lines[number + 1 : last]


def _join_badges(lines: list[Line], language: Language) -> list[Line]:
    """Join the lines of a date badge, which shows the weekday, day, month and year one above the other."""
    joined: list[Line] = []
    open_badge = False
    for line in lines:
        word = line.text.rstrip(",")
        is_part = len(word) < 12 and bool(
            (word.rstrip(".").isdigit() and len(word) <= 4)
            or language.month(word)
            or language.weekday(word) is not None
        )
        if is_part and open_badge and len(joined[-1].text) < 24 and line.depth >= joined[-1].depth:
            joined[-1] = Line(f"{joined[-1].text} {line.text}", joined[-1].depth, byline=line.byline)
        else:
            joined.append(line)
        open_badge = is_part
    return joined
