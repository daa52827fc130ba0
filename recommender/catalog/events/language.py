"""How a page's language writes dates, from a table of the Unicode CLDR that vendor/cldr.py makes."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from importlib import resources
from typing import Any, NamedTuple

_MARKS = re.compile("[\u0300-\u036f.׳]")


class Language(NamedTuple):
    tag: str
    months: dict[str, int]
    weekdays: dict[str, int]  # Monday is 0
    day_first: bool | None  # in 03/04/2027; None where the locale does not settle it
    year_first: bool  # in a date with its month spelled out

    def month(self, word: str) -> int | None:
        # Hebrew joins "in" to the month.
        return self.months.get((word := fold(word)).removeprefix("ב")) or self.months.get(word)

    def weekday(self, word: str) -> int | None:
        return self.weekdays.get(fold(word))


def fold(text: str) -> str:
    """Return the text in lower case, without accents or full stops."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ı", "i")


@lru_cache(64)
def language_of(declared: str, default: str) -> Language:
    """Return the language for a page's declared tag. `default`, the site's, fills in a missing language or region."""
    page, site = _locale(declared), _locale(default)
    has_region = any(len(part) < 4 for part in page.split("-")[1:])
    tag = site if not page or (site.split("-")[0] == page.split("-")[0] and not has_region) else page
    everywhere, own = _table()["everywhere"], _table()["formats"][_table()["locales"][tag or "en"]]
    months, weekdays = everywhere["months"] | own["months"], everywhere["weekdays"] | own["weekdays"]
    return Language(tag, months, weekdays, own["day_first"], own["year_first"])


@cache
def _table() -> Any:
    return json.loads((resources.files(__package__) / "cldr.json").read_bytes())


def _locale(tag: str) -> str:
    """Return the locale for the longest known beginning of a tag such as `de-AT` or `en_US.UTF-8`, or ""."""
    parts, known = re.split(r"[-_.@]", tag.strip().lower())[:3], _table()["tags"]
    beginnings = ("-".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next((known[beginning] for beginning in beginnings if beginning in known), "")
