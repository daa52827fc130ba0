"""How a page's language writes dates, from the Unicode CLDR by way of Babel."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from babel import Locale, UnknownLocaleError

# Many pages declare no language, or their template's. The full names of these are understood on any page.
_WIDESPREAD = "en de fr es it pt nl sv da nb fi pl cs sk sl hu ro tr ru uk bg el id ca he ar".split()
_MARKS = re.compile("[\u0300-\u036f.׳]")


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
        return self.weekdays.get(word, _widespread("days").get(word))


def fold(text: str) -> str:
    """Without case, accents or full stops."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ı", "i")


@lru_cache(64)
def language_of(declared: str, default: str) -> Language:
    """The site's locale stands in for a page that declares none, and gives its region to one in the same language."""
    page, site = _parse(declared), _parse(default)
    locale = site if page is None or (site and site.language == page.language and not page.territory) else page
    english = Locale("en")
    known = [english, locale or english]
    months = {name: number for one in known for name, number in _names(one.months, "wide", "abbreviated")}
    weekdays = {name: number for one in known for name, number in _names(one.days, "wide", "abbreviated", "short")}
    return Language(
        str(locale or "").replace("_", "-"),
        {"sept": 9, "janner": 1, "mrz": 3} | months,
        {"tues": 1, "weds": 2, "thur": 3, "thurs": 3} | weekdays,
        _day_first(locale) if locale else None,
        locale is not None and locale.date_formats["long"].pattern.startswith("y"),
    )


def _parse(tag: str) -> Locale | None:
    parts = re.split(r"[-_]", tag.strip())[:3]
    for length in range(len(parts), 0, -1):
        try:
            # Babel would take "und" for American English.
            return None if parts[0].lower() in ("und", "root") else Locale.parse("_".join(parts[:length]))
        except (ValueError, UnknownLocaleError):
            continue
    return None


def _day_first(locale: Locale) -> bool | None:
    if locale.language == "en" and not locale.territory:
        return None  # the CLDR's plain English is American, but the web's is anyone's
    short = re.sub("[^yMd]", "", locale.date_formats["short"].pattern)
    if not short.startswith("y"):
        return short.startswith("d")
    # Those who put the year first say nothing of a date that ends with it, unless they also write 3/4 for 3 April.
    # Canadians write it both ways.
    return (locale.territory != "CA" and locale.datetime_skeletons["Md"].pattern.startswith("d")) or None


def _names(table: Any, *widths: str) -> Iterator[tuple[str, int]]:
    for context in ("format", "stand-alone"):
        for width in widths:
            for number, name in table[context][width].items():
                if not any(map(str.isdigit, name)):
                    yield fold(name).removeprefix("de ").removeprefix("d’"), number


@cache
def _widespread(kind: str) -> dict[str, int]:
    return _unanimous(pair for tag in _WIDESPREAD for pair in _names(getattr(Locale(tag), kind), "wide"))


def _unanimous(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    meanings = defaultdict(set)
    for name, number in pairs:
        meanings[name].add(number)
    return {name: numbers.pop() for name, numbers in meanings.items() if len(numbers) == 1}
