"""How a page's language writes dates, from a table of the Unicode CLDR that vendor/cldr.py makes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import resources
from typing import NamedTuple

import msgspec

# Many pages declare no language, or their template's. The full names of these are understood on any page.
_WIDESPREAD = "en de fr es it pt nl sv da nb fi pl cs sk sl hu ro tr ru uk bg el id ca he ar".split()
_MARKS = re.compile("[\u0300-\u036f.׳]")


class _LocaleDates(msgspec.Struct):
    months: dict[str, int]
    short_months: dict[str, int]
    weekdays: dict[str, int]
    short_weekdays: dict[str, int]
    # The field that comes first in each of three formats: "y", "M" or "d".
    long_date: str
    short_date: str
    month_and_day: str


class _Cldr(msgspec.Struct):
    calendars: list[msgspec.Raw]  # each a _LocaleDates, decoded when it is needed
    locales: dict[str, int]  # an index into `calendars`
    tags: dict[str, str]  # the locale that a lower-case language tag names


class Language(NamedTuple):
    tag: str
    months: dict[str, int]
    weekdays: dict[str, int]  # Monday is 0
    day_first: bool | None  # in 03/04/2027; None where the locale does not settle it
    year_first: bool  # in a date with its month spelled out

    def month(self, word: str) -> int | None:
        word = fold(word)
        # Hebrew joins "in" to the month.
        return self.months.get(word.removeprefix("ב")) or _widespread("months").get(word)

    def weekday(self, word: str) -> int | None:
        word = fold(word)
        return self.weekdays.get(word, _widespread("weekdays").get(word))


def fold(text: str) -> str:
    """Return the text in lower case, without accents or full stops."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ı", "i")


@lru_cache(64)
def language_of(declared: str, default: str) -> Language:
    """Return the language for a page's declared tag. `default`, the site's, fills in a missing language or region."""
    page, site = _locale(declared), _locale(default)
    tag = site if not page or (site.split("-")[0] == page.split("-")[0] and not _region(page)) else page
    english, own = _dates("en"), _dates(tag or "en")
    months = _names(english.months, english.short_months, own.months, own.short_months)
    weekdays = _names(english.weekdays, english.short_weekdays, own.weekdays, own.short_weekdays)
    return Language(
        tag,
        {"sept": 9, "janner": 1, "mrz": 3} | dict(months),
        {"tues": 1, "weds": 2, "thur": 3, "thurs": 3} | dict(weekdays),
        _day_first(tag, own) if tag else None,
        own.long_date == "y",
    )


@cache
def _cldr() -> _Cldr:
    return msgspec.json.decode((resources.files(__package__) / "cldr.json").read_bytes(), type=_Cldr)


def _dates(locale: str) -> _LocaleDates:
    return msgspec.json.decode(_cldr().calendars[_cldr().locales[locale]], type=_LocaleDates)


def _locale(tag: str) -> str:
    """Return the locale for the longest known beginning of a tag such as `de-AT` or `en_US.UTF-8`, or ""."""
    parts, known = re.split(r"[-_.@]", tag.strip().lower())[:3], _cldr().tags
    beginnings = ("-".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next((known[beginning] for beginning in beginnings if beginning in known), "")


def _region(locale: str) -> str:
    return next((part for part in locale.split("-")[1:] if len(part) < 4), "")


def _day_first(locale: str, dates: _LocaleDates) -> bool | None:
    if locale.split("-")[0] == "en" and not _region(locale):
        return None  # in the CLDR plain "en" is American, but sites everywhere declare it
    if dates.short_date != "y":
        return dates.short_date == "d"
    # A locale that puts the year first says nothing about a date that ends with it, unless it also writes 3/4 for
    # 3 April. Canadians write it both ways.
    return (_region(locale) != "CA" and dates.month_and_day == "d") or None


def _names(*tables: dict[str, int]) -> Iterator[tuple[str, int]]:
    for table in tables:
        for name, number in table.items():
            yield fold(name).removeprefix("de ").removeprefix("d’"), number


@cache
def _widespread(kind: str) -> dict[str, int]:
    """Return the names of "months" or "weekdays" that mean the same in all the widespread languages that have them."""
    meanings = defaultdict(set)
    for name, number in _names(*(getattr(_dates(tag), kind) for tag in _WIDESPREAD)):
        meanings[name].add(number)
    return {name: numbers.pop() for name, numbers in meanings.items() if len(numbers) == 1}
