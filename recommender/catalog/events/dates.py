"""Finding the dates in a line of text, just as they are written. `resolving` says which days they are."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from recommender.catalog.events.clock import UNTIL, Hours
from recommender.catalog.events.event import YEARS, Moment, read_stamp
from recommender.catalog.events.language import Language

_LETTER = r"(?:[^\W\d_]|[\u0900-\u0dff])"  # Indic vowel signs are not letters to Python
_ORDINAL = r"(?:st|nd|rd|th|er|\.?o|°|:?e|:a|-?го|\.)?"
_YEAR = r"(?P<year>(?:19|2[01])\d\d)(?!\d|:\d)"
_NOT_TIME = r"(?!\d|[:.]\d\d(?!\d)| ?[ap]\.?m\b)"
_STAMP = re.compile(r"(?<![\d/=_-])\d{4}-\d\d-\d\dT[\d:.]{5,15}(?:Z|[+-]\d\d:?\d\d)?")
_YEAR_FIRST = re.compile(rf"(?<![\d/=_.-]){_YEAR}(?P<cut>[-/]|\. ?)(?P<month>\d\d?)(?P=cut)(?P<day>\d\d?)(?![\d/])")
_NUMBERS = re.compile(
    r"(?<![\d/_.])(?:(?P<since>\d\d?)\.? ?[-–] ?(?=\d\d?[./]))?(?<!\d-)(?P<day>\d\d?)(?P<cut>[-/]|\. ?)(?P<month>\d\d?)"
    r"(?:(?P=cut)(?P<year>\d{4}|(?<! )\d\d)(?![\d/]|:\d|[.-]\d(?!\d?[./:]))|(?P<stop>\.)?(?![\d/:]|-\d))"
)
_UNITS = re.compile(rf"(?<!\d)(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]")
_VIETNAMESE = re.compile(rf"(?<!\d)(?P<day>\d\d?) (?:tháng|thg) (?P<month>\d\d?)(?:(?:,| năm) {_YEAR})?", re.I)
_DAY_FIRST = re.compile(
    rf"(?<!\d)(?<!\d[:.,/])(?:(?P<since>\d\d?){_ORDINAL} ?(?:{UNTIL}|&|and|und|et|y|e) ?)?(?P<day>\d\d?){_ORDINAL}"
    rf"[ -]?(?:de |of |d['’])?(?P<month>{_LETTER}{{3,15}})(?:[.׳]?,?[ -]?(?:del? )?{_YEAR})?",
    re.I,
)
_MONTH_FIRST = re.compile(
    rf"\b(?P<month>{_LETTER}{{3,15}}+)(?:\.|,(?= \d\d?, \d{{4}}))? ?(?:the )?"
    rf"(?P<day>\d\d?){_NOT_TIME}(?: ?(?:st|nd|rd|th)\b)?"
    rf"(?: ?(?:[-–]|to|&|and) ?(?P<until>\d\d?){_NOT_TIME}(?:st|nd|rd|th)?)?(?: ?,? ?{_YEAR})?",
    re.I,
)
_YEAR_BEFORE = re.compile(rf"{_YEAR}\.? ?(?:m\. |gada )?$")
_WORD_BEFORE = re.compile(
    rf"({_LETTER}+(?:-feira)?)[.,| ]{{0,4}}(?:(?:the|den|der|dem|le|el|il|dia|dnia|d\.) )?$", re.I
)
_WORD_AFTER = re.compile(rf"\.? ?(?:\(({_LETTER}+)\.?\)|,? ?({_LETTER}{{3,}}))")
_JOIN = re.compile(rf"\.? ?{UNTIL} ?(?:zum |the )?", re.I)
DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class WrittenDate:
    left: int  # where it stands in the text
    right: int
    day: int
    month: int
    year: int | None
    weekday: int | None = None
    unordered: bool = False  # written in numbers, so `day` and `month` may be the other way round
    stamp: Moment | None = None
    until: "WrittenDate | None" = None  # the last day, of several


type _Reader = Callable[[re.Match[str], Language], WrittenDate | None]


def find_dates(text: str, language: Language) -> list[WrittenDate]:
    if not DIGIT.search(text):
        return []
    found: list[WrittenDate] = []
    candidates = [written for pattern, reader in _FORMS for written in _scan(text, pattern, reader, language)]
    # "3 March 14" has two readings. One with a year wins, and then the first.
    for written in sorted(candidates, key=lambda one: one.left):
        if not found or written.left >= found[-1].right:
            found.append(written)
        elif written.year and not found[-1].year:
            found[-1] = written
    dated = (_with_weekday(one, text, language) for one in found)
    # Without a year or a weekday, 3/4 is a fraction.
    return _join_spans([one for one in dated if one.year or not one.unordered or one.weekday is not None], text)


def blank(text: str, spans: list[WrittenDate] | list[Hours]) -> str:
    """Return the text with these dates or times overwritten by a filler, so that positions stay the same."""
    for one in spans:
        text = text[: one.left] + "¦" * (one.right - one.left) + text[one.right :]
    return text


def _scan(text: str, pattern: re.Pattern[str], reader: _Reader, language: Language) -> Iterator[WrittenDate]:
    at = 0
    while found := pattern.search(text, at):
        written = reader(found, language)
        if written and 1 <= written.day <= 31 and 1 <= written.month <= 31 and (written.year or 2000) in YEARS:
            yield written
            at = found.end()
        else:
            at = found.start() + 1


def _stamped(found: re.Match[str], _: Language) -> WrittenDate | None:
    stamp = read_stamp(found[0].rstrip("."))
    return WrittenDate(*found.span(), stamp.day, stamp.month, stamp.year, stamp=stamp) if stamp else None


def _ordered(found: re.Match[str], _: Language) -> WrittenDate:
    return WrittenDate(
        *found.span(), int(found["day"]), int(found["month"]), int(found["year"]) if found["year"] else None
    )


def _numbers(found: re.Match[str], _: Language) -> WrittenDate | None:
    year, cut = found["year"] or "", found["cut"]
    is_version = len(year) == 2 and cut == "." and len(found["day"] + found["month"]) < 4
    if is_version or (not year and cut != "/" and not found["stop"]):
        return None
    number = None if not year else int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    return _since(WrittenDate(*found.span(), int(found["day"]), int(found["month"]), number, unordered=True), found)


def _spelled(found: re.Match[str], language: Language) -> WrittenDate | None:
    if (month := language.month(found["month"])) is None:
        return None
    left, year = found.start(), found["year"]
    if not year and language.year_first and (before := _YEAR_BEFORE.search(found.string, max(0, left - 12), left)):
        left, year = before.start(), before["year"]
    written = WrittenDate(left, found.end(), int(found["day"]), month, int(year) if year else None)
    if (until := found.groupdict().get("until")) and int(until) > written.day:
        return replace(written, until=replace(written, day=int(until)))
    return _since(written, found)


def _since(last: WrittenDate, found: re.Match[str]) -> WrittenDate:
    since = int(found.groupdict().get("since") or 0)
    return replace(last, day=since, until=last) if 0 < since < last.day else last


def _with_weekday(written: WrittenDate, text: str, language: Language) -> WrittenDate:
    before = _WORD_BEFORE.search(text, max(0, written.left - 24), written.left)
    if before and (weekday := language.weekday(before[1])) is not None:
        return replace(written, left=before.start(), weekday=weekday)
    after = None if written.until else _WORD_AFTER.match(text, written.right, written.right + 20)
    if after and (weekday := language.weekday(after[1] or after[2])) is not None:
        starts_another = re.match(r"[.,]? ?\d\d?(?![\d:])", text[after.end() : after.end() + 6])
        return written if starts_another and not after[1] else replace(written, right=after.end(), weekday=weekday)
    return written


def _join_spans(dates: list[WrittenDate], text: str) -> list[WrittenDate]:
    joined: list[WrittenDate] = []
    for one in dates:
        first = joined[-1] if joined else None
        if first is None or first.until or not _JOIN.fullmatch(text, first.right, one.left):
            joined.append(one)
        elif first.stamp and not isinstance(one.stamp, datetime) and one.day == first.day:
            continue
        else:
            year = first.year or (one.year and one.year - (not one.unordered and first.month > one.month))
            joined[-1] = replace(first, right=one.right, year=year, until=one)
    return joined


_FORMS: list[tuple[re.Pattern[str], _Reader]] = [
    (_STAMP, _stamped),
    (_YEAR_FIRST, _ordered),
    (_UNITS, _ordered),
    (_VIETNAMESE, _ordered),
    (_NUMBERS, _numbers),
    (_DAY_FIRST, _spelled),
    (_MONTH_FIRST, _spelled),
]
