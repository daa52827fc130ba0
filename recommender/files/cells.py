"""Reads the values in a table's cells: numbers as people write them, missing values, and names."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np

from recommender.arrays import Ints
from recommender.errors import FootpathError

# What databases and spreadsheets write for no value. `NA` and `None` may also be a region or an answer.
NO_TEXT = frozenset(["", *r"NULL null N/A n/a NaN nan \N #N/A #REF! #VALUE! #DIV/0! #NAME? #NUM!".split()])
NO_VALUE = NO_TEXT | {"NA", "None", "-"}

_NUMBERS = {
    mark: re.compile(
        rf"(?=[+-]?[{mark}]?\d)(?P<whole>[+-]?(?:[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d*))"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d+)?(?P<percent> ?%)?"
    )
    for mark, thousands in (".,", ",.")
}
MAX_NAMES = 2_000_000
_MAX_CHARACTERS = 100_000_000


def decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark that a file's numbers show, or None if they show neither or both.

    `0,5` shows a comma, but `1,200` shows nothing.
    """
    shown = {
        mark
        for text in (normalize("NFKC", text) for text in texts)
        for mark, other in (".,", ",.")
        if mark in text and number(text, mark) is not None and number(text, other) is None
    }
    return shown.pop() if len(shown) == 1 else None


def number(text: str, mark: str | None) -> float | None:
    """Return the number in a cell, or None. While the decimal mark is unknown, no number with a comma is read."""
    parts = _NUMBERS[mark or "."].fullmatch(normalize("NFKC", text))
    if parts is None or (mark is None and "," in text):
        return None
    whole = re.sub("[.,'’ ]", "", parts["whole"])
    value = float(f"{whole}.{parts['fraction'] or 0}{parts['exponent'] or ''}")
    return value / 100 if parts["percent"] else value


class Names(dict[str, int]):
    """Gives a name the next number when it is first looked up, and refuses a file with too many."""

    _characters = 0

    def __missing__(self, name: str) -> int:
        self._characters += len(name)
        if len(self) >= MAX_NAMES or self._characters > _MAX_CHARACTERS:
            raise FootpathError(
                f"It has more than {MAX_NAMES:,} different names, or {_MAX_CHARACTERS:,} characters of them. "
                "Give a part of it."
            )
        number = self[name] = len(self)
        return number

    def numbers(self, names: Iterable[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, names), np.int32)
