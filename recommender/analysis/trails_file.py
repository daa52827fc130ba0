"""Files of trails: one a line, or a table with a `trail` column. docs/analyses.md describes them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from recommender.analysis.source import TrailSet, numbered
from recommender.errors import FootpathError
from recommender.files import text_file
from recommender.files.text_file import cells

if TYPE_CHECKING:
    import polars as pl

BACK = "<"
_SEPARATORS = "\t;, "  # one may be part of the names in a file that uses an earlier one
_SAMPLE = 2000  # distinct lines that decide the separator
_HEADER_WITHIN = 20  # lines
_MSNBC_NAMES, _MSNBC_TRAILS = "% Different categories", "% Sequences"
_WIKISPEEDIA_GAME = re.compile(r"[0-9a-f]{16}\t\d+\t\d+\t([^\t]+)")
_ARROW = re.compile(r" *(?:-+>|→) *| > ")
_MISSING = {"", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null"}
_OPENING_QUOTE = re.compile(r'(?:^|[\t;, ])"')
_NOT_TRAILS = {
    r"\S+ \S+ \S+ \[\d\d/|#Fields:": "It is an access log. Run `footpath import` on it, then analyse with no FILE.",
    r"(?i)(?=.*\bvisitor\b)(?=.*\btime\b)(?=.*\burl\b)": "It is a table of views. Run `footpath import` on it, then "
    "analyse with no FILE.",
    r"""\{|\[[\s\["'\d]""": "It looks like JSON. Write one trail a line, with spaces, tabs, commas or semicolons.",
}


def read_trails(path: str | Path) -> TrailSet:
    """Read a plain or compressed file; `-` is standard input. Repeats are kept, and `<` is the page returned to."""
    with text_file.opened(path) as content:
        trails = _parquet(content) if content.startswith(b"PAR1") else _text(text_file.lines_of(content))
        if not len(trails):
            raise FootpathError("It holds no trails. Write one a line, with spaces, tabs, commas or semicolons.")
    return trails


def _text(lines: list[str]) -> TrailSet:
    top = [line.strip() for line in lines[:100] if line.strip()]
    if top and top[0].startswith(_MSNBC_NAMES):
        return _msnbc(lines)
    first = next((line for line in top if not text_file.is_remark(line)), "")
    if _WIKISPEEDIA_GAME.match(first):
        return _wikispeedia(lines)
    if table := _table(lines):
        return table
    for pattern, message in _NOT_TRAILS.items():
        if re.match(pattern, first):
            raise FootpathError(message)
    return _of_lines(lines)


def _msnbc(lines: list[str]) -> TrailSet:
    end = next((number for number, line in enumerate(lines) if line.startswith(_MSNBC_TRAILS)), 0)
    header = " ".join(line for line in lines[:end] if not text_file.is_remark(line))
    topics = {str(number): name for number, name in enumerate(header.split(), 1)}
    trails = _of_lines(lines[end:])
    return replace(trails, names=[topics.get(name, name) for name in trails.names], unit="topic")


def _wikispeedia(lines: list[str]) -> TrailSet:
    paths = []
    for number, line in enumerate(lines, 1):
        if game := _WIKISPEEDIA_GAME.match(line):
            paths.append(game[1])
        elif line.strip() and not text_file.is_remark(line):
            raise FootpathError(f"Line {number} is not a Wikispeedia game, as the others are. Repair or remove it.")
    return _of_lines(paths)


def _of_lines(lines: Sequence[str], features: "pl.DataFrame | None" = None) -> TrailSet:
    # Most lines of a large file repeat another, and are split only once.
    numbers, distinct = numbered(lines)
    steps = _split(["" if text_file.is_remark(line) else line.strip() for line in distinct])
    steps = [_with_back_steps(trail) if BACK in trail else trail for trail in steps]
    filled = np.fromiter(map(bool, steps), bool, len(steps))
    kept = filled[numbers]
    trails = TrailSet.of(steps).take((filled.cumsum() - 1)[numbers[kept]])
    return trails if features is None else replace(trails, features=features.filter(kept))


def _split(lines: list[str]) -> list[list[str]]:
    """The names on each line.

    The main separator is the first that half of the lines with any separator hold. Another one separates too, unless
    it occurs between the main ones, where it must be part of a name.
    """
    text = "\n".join(lines)
    if ">" in text or "→" in text:
        text = _ARROW.sub("\t", text)
    if '"' in text:
        if torn := next((line for line in lines if line.count('"') % 2 and _OPENING_QUOTE.search(line)), None):
            raise FootpathError(f"A quotation mark is not closed on the line {torn[:60]!r}. Close it or remove it.")
        # A spreadsheet with one trail to a cell quotes the whole line.
        text = re.sub(r'(?m)^"([^"\n]*)"$', r"\1", text) if not re.search(r'"[\t;, ]|[\t;, ]"', text) else text
    lines = text.split("\n")
    present = [separator for separator in _SEPARATORS if separator in text]
    if '"' not in text and (present in ([], [" "]) or not re.search(r"[^\d\s;,]", text)):
        return [line.split() for line in text.replace(";", " ").replace(",", " ").split("\n")]

    sample = [line.rstrip(_SEPARATORS) for line in lines[:: len(lines) // _SAMPLE + 1]]
    uses = {separator: sum(separator in line for line in sample) for separator in present or " "}
    main = next(separator for separator, used in uses.items() if 2 * used >= max(uses.values()))
    rows = [cells(line, main) for line in lines]
    known = {name for row in rows if len(row) > 1 for name in row}
    names = "".join(known)
    if others := "".join(separator for separator in present if separator != main and separator not in names):
        # Names that stand alone on a line keep their spaces, unless the parts are names themselves.
        for number, row in enumerate(rows):
            parts = [part for part in re.split(f"[{others}]", row[0]) if part] if len(row) == 1 else row
            if others != " " or known.intersection(parts):
                rows[number] = parts
    return rows


def _with_back_steps(steps: list[str]) -> list[str]:
    trail: list[str] = []
    stack: list[str] = []
    for step in steps:
        if step != BACK:
            stack.append(step)
        elif len(stack) > 1:
            stack.pop()
        else:
            continue
        trail.append(stack[-1])
    return trail


def _table(lines: list[str]) -> TrailSet | None:
    """None unless a line near the top is a header. A site may well have a page named `trail`."""
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        if "trail" not in line.casefold() or text_file.is_remark(line):
            continue
        for delimiter in "\t;,|":
            if "trail" not in map(str.casefold, cells(line, delimiter)):
                continue
            (_, header), *rows = _rows(lines, number, delimiter)
            place = [name.casefold() for name in header].index("trail")
            if len(header) == 1:
                return None if number and lines[number - 1].strip() else _of_lines(lines[number + 1 :])
            rows = [(at, row) for at, row in rows if row != header]
            are_pages = any(cell in header for _, row in rows for cell in row if cell)
            has_steps = any(re.search(r"[\s;,>→]", cell) for _, row in rows for cell in row[place : place + 1])
            is_even = len({len(row) for _, row in rows}) == 1
            if (has_steps and is_even) or (rows and not are_pages and (has_steps or number == 0)):
                return _of_rows(header, rows, place)
    return None


def _rows(lines: list[str], first: int, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader((line + "\n" for line in lines[first:]), delimiter=delimiter, skipinitialspace=True)
    rows = [(first + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return [(line, row) for line, row in rows if any(row)]


def _of_rows(header: list[str], rows: list[tuple[int, list[str]]], place: int) -> TrailSet:
    import polars as pl

    named = [name for name in header if name]
    if twice := [name for name in named if [other.casefold() for other in named].count(name.casefold()) > 1]:
        raise FootpathError(f"It has two columns named {twice[0]}. Rename or remove one.")
    rows = [(line, row) for line, row in rows if len(row) >= len(header) or not text_file.is_remark(row[0])]
    for line, row in rows:
        if any(row[len(header) :]):
            raise FootpathError(f"Line {line} has more cells than the header. Put its trail in quotation marks.")
        if any(cell.count("\n") > (0 if at == place else 20) for at, cell in enumerate(row)):
            raise FootpathError(f"A quotation mark before line {line + 1} is never closed. Close it or remove it.")
        row += [""] * (len(header) - len(row))
    columns = []
    for at, name in enumerate(header):
        if name and at != place:
            column = pl.Series(name, [None if row[at] in _MISSING else row[at] for _, row in rows], pl.String)
            numbers = (column.cast(kind, strict=False) for kind in (pl.Int64, pl.Float64))
            columns.append(next((cast for cast in numbers if cast.count() == column.count()), column))
    return _of_lines([row[place] for _, row in rows], pl.DataFrame(columns) if columns else None)


def _parquet(content: bytes) -> TrailSet:
    import polars as pl

    try:
        table = pl.read_parquet(io.BytesIO(content))
    except pl.exceptions.PolarsError:
        raise FootpathError("It is a damaged Parquet file. Save it again.") from None
    if (name := next((name for name in table.columns if name.casefold() == "trail"), None)) is None:
        raise FootpathError("It has no `trail` column. For a table of views, run `footpath import`.")
    features = table.drop(name) if table.width > 1 else None
    if table[name].dtype.is_nested():
        return TrailSet.of([trail or [] for trail in table[name].to_list()], features)
    return _of_lines(table[name].cast(pl.String).fill_null("").to_list(), features)
