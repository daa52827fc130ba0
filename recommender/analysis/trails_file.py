"""Reads a file of trails: one a line, or a table with a `trail` column. docs/analyses.md describes them."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from recommender.analysis.source import TrailSet, numbered
from recommender.errors import FootpathError
from recommender.files import tables
from recommender.files.cells import NO_TEXT, NO_VALUE, decimal_mark, number
from recommender.files.text import is_remark, opened, read_lines, without_remarks
from recommender.files.unpacking import is_parquet

if TYPE_CHECKING:
    import polars as pl

BACK = "<"
_SEPARATORS = "\t;, "  # between steps; one may be part of the names in a file that uses an earlier one
_HEADINGS = {"trail": "trail"}
_SAMPLE = 10_000  # lines that tell a table from bare trails, and show the decimal mark
_MSNBC_NAMES, _MSNBC_TRAILS = "% Different categories", "% Sequences"
_WIKISPEEDIA_GAME = re.compile(r"[0-9a-f]{16}\t\d+\t\d+\t([^\t]+)")
_ARROW = re.compile(r" *(?:-+>|→) *| > ")
_NOT_TRAILS = {
    r"\S+ \S+ \S+ \[\d\d/|#Fields:": "It is an access log. Run `footpath import` on it, then analyse with no FILE.",
    r"(?i)(?=.*\bvisitor\b)(?=.*\btime\b)(?=.*\burl\b)": "It is a table of views. Run `footpath import` on it, then "
    "analyse with no FILE.",
    r"""\{|\[[\s\["'\d]""": "It looks like JSON. Write one trail a line, with spaces, tabs, commas or semicolons.",
}


def read_trails(path: str | Path) -> TrailSet:
    """Read a trails file; `-` is standard input. Repeats are kept, and `<` is the page returned to."""
    with opened(path) as stream:
        trails = _parquet(stream.read()) if is_parquet(stream) else _text(read_lines(stream))
        if not len(trails):
            raise FootpathError("It holds no trails. Write one a line, with spaces, tabs, commas or semicolons.")
    return trails


def _text(lines: list[str]) -> TrailSet:
    top = [line.strip() for line in lines[:100] if line.strip()]
    if top and top[0].startswith(_MSNBC_NAMES):
        return _msnbc(lines)
    first = next((line for line in top if not is_remark(line)), "")
    if _WIKISPEEDIA_GAME.match(first):
        return _wikispeedia(lines)
    if (table := _table(lines)) is not None:
        return table
    for pattern, message in _NOT_TRAILS.items():
        if re.match(pattern, first):
            raise FootpathError(message)
    return _of_lines(lines)


def _msnbc(lines: list[str]) -> TrailSet:
    end = next((at for at, line in enumerate(lines) if line.startswith(_MSNBC_TRAILS)), 0)
    header = " ".join(line for line in lines[:end] if not is_remark(line))
    topics = {str(at): name for at, name in enumerate(header.split(), 1)}
    trails = _of_lines(lines[end:])
    return replace(trails, names=[topics.get(name, name) for name in trails.names], unit="topic")


def _wikispeedia(lines: list[str]) -> TrailSet:
    paths = []
    for at, line in enumerate(lines, 1):
        if game := _WIKISPEEDIA_GAME.match(line):
            paths.append(game[1])
        elif line.strip() and not is_remark(line):
            raise FootpathError(f"Line {at} is not a Wikispeedia game, as the others are. Repair or remove it.")
    return _of_lines(paths)


def _of_lines(lines: Sequence[str], features: "pl.DataFrame | None" = None) -> TrailSet:
    # Most lines of a large file repeat another, and are split only once.
    numbers, distinct = numbered(lines)
    steps = _split([line.strip() for line in without_remarks(distinct)])
    steps = [_with_back_steps(trail) if BACK in trail else trail for trail in steps]
    filled = np.fromiter(map(bool, steps), bool, len(steps))
    kept = filled[numbers]
    trails = TrailSet.of(steps).take((filled.cumsum() - 1)[numbers[kept]])
    return trails if features is None else replace(trails, features=features.filter(kept))


def _split(lines: list[str]) -> list[list[str]]:
    """Split each line into the names of its steps.

    The file's main separator always splits. Another one splits too, unless it occurs between the main ones, where it
    must be part of a name.
    """
    text = "\n".join(lines)
    if ">" in text or "→" in text:
        text = _ARROW.sub("\t", text)
    if '"' in text:
        tables.check_quotes(lines)
        # A spreadsheet with one trail to a cell quotes the whole line.
        text = re.sub(r'(?m)^"([^"\n]*)"$', r"\1", text) if not re.search(r'"[\t;, ]|[\t;, ]"', text) else text
    lines = text.split("\n")
    present = [separator for separator in _SEPARATORS if separator in text]
    if '"' not in text and (present in ([], [" "]) or not re.search(r"[^\d\s;,]", text)):
        return [line.split() for line in text.replace(";", " ").replace(",", " ").split("\n")]

    main = tables.delimiter_of([line.rstrip(_SEPARATORS) for line in lines], "".join(present) or " ")
    rows = [list(filter(None, tables.cells(line, main))) for line in lines]
    known = {name for row in rows if len(row) > 1 for name in row}
    names = "".join(known)
    if others := "".join(separator for separator in present if separator != main and separator not in names):
        # Names that stand alone on a line keep their spaces, unless the parts are names themselves.
        for at, row in enumerate(rows):
            parts = [part for part in re.split(f"[{others}]", row[0]) if part] if len(row) == 1 else row
            if others != " " or known.intersection(parts):
                rows[at] = parts
    return rows


def _with_back_steps(steps: list[str]) -> list[str]:
    """Replace each `<` by the page that a browser's Back button returns to."""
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
    """Read a table with a `trail` column, or return None. A site may well have a page named `trail`."""
    top = without_remarks(lines[:_SAMPLE])
    for header in tables.headers(top, _HEADINGS, "\t;,|"):
        names, at = header.names, header.line
        place = names.index(header.fields["trail"])
        if len(names) == 1:
            if re.search(r"[\t;,|]", top[at - 1]):
                continue  # split at the wrong delimiter
            return None if at > 1 and top[at - 2].strip() else _of_lines(lines[at:])
        rows = [tables.cells(line, header.delimiter) for line in lines[at:_SAMPLE]]
        rows = [row for row in rows if any(row) and row != names and (len(row) >= len(names) or not is_remark(row[0]))]
        are_pages = any(cell in names for row in rows for cell in row if cell)
        has_steps = any(re.search(r"[\s;,>→]", cell) for row in rows for cell in row[place : place + 1])
        is_even = len(set(map(len, rows))) == 1
        if (has_steps and is_even) or (not are_pages and (has_steps or at == 1)):
            is_ragged = len({sum(map(bool, row[place:])) for row in rows} - {0}) > 1
            if any(names[place + 1 :]) or (has_steps and not is_ragged):
                return _of_rows(lines, header)
            # A spreadsheet with one step to a cell has a heading only over the first. No step may be cut off.
            return _of_rows(lines, header._replace(names=names[: place + 1])) if place else _of_lines(lines[at:])
    return None


def _of_rows(lines: list[str], header: tables.Header) -> TrailSet:
    import polars as pl

    features = [name for name in header.names if name and name != header.fields["trail"]]
    found = tables.rows(lines, header, [header.fields["trail"], *features])
    rows = [row for _, row in found if row[0] not in NO_TEXT]
    mark = decimal_mark({cell for row in rows[:_SAMPLE] for cell in row[1:]})
    columns = [_feature(name, [row[at] for row in rows], mark) for at, name in enumerate(features, 1)]
    return _of_lines([row[0] for row in rows], pl.DataFrame(columns) if columns else None)


def _feature(name: str, cells: list[str], mark: str | None) -> "pl.Series":
    """Make a column of whole numbers, or else of numbers, or else of text."""
    import polars as pl

    values = pl.Series(name, [None if cell in NO_VALUE else cell for cell in cells], pl.String)
    for kind in (pl.Int64,) if mark == "," else (pl.Int64, pl.Float64):
        if (cast := values.cast(kind, strict=False)).count() == values.count() > 0:
            return cast
    distinct = values.drop_nulls().unique().to_list()
    if not distinct or any(number(cell, mark) is None for cell in distinct):
        return pl.Series(name, [None if cell in NO_TEXT else cell for cell in cells], pl.String)
    numbers = values.replace_strict({cell: number(cell, mark) for cell in distinct}, return_dtype=pl.Float64)
    return whole if ((whole := numbers.cast(pl.Int64, strict=False)).eq_missing(numbers)).all() else numbers


def _parquet(content: bytes) -> TrailSet:
    import polars as pl

    from recommender.files.frames import reading_parquet

    with reading_parquet():
        table = pl.read_parquet(io.BytesIO(content))
    if (name := tables.fields_named(table.columns, _HEADINGS).get("trail")) is None:
        raise FootpathError("It has no `trail` column. For a table of views, run `footpath import`.")
    features = table.drop(name) if table.width > 1 else None
    if table[name].dtype.is_nested():
        return TrailSet.of([trail or [] for trail in table[name].to_list()], features)
    return _of_lines(table[name].cast(pl.String).fill_null("").to_list(), features)
