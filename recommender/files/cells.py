"""Reads the values in a table's cells: numbers as people write them, and the marks for a missing value."""

import re
from collections.abc import Iterable
from unicodedata import normalize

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
