"""The main text cut into passages, one around each line that has a date: a card, a row, a section or a sentence."""

import re
from dataclasses import dataclass
from itertools import pairwise

from recommender.catalog.events import cues
from recommender.catalog.events.dates import DIGIT, Written, find_dates
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import Line

MAX_DATES = 1500
MAX_DATES_IN_LINE = 24
MAX_DIGITS_READ = 400_000  # characters, in lines that have a digit
_REACH = 12  # lines on each side of the date
_YEAR = re.compile(r"(?<![\d/#-])(?:19|20)\d\d(?!\d| ?[-–/] ?\d)")


@dataclass
class Passage:
    line: Line
    dates: list[Written]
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
