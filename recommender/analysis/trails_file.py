"""Reads a file of trails: one a line, or a table with a `trail` column. docs/analyses.md describes them."""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from recommender.analysis.source import TrailSet
from recommender.analysis.trail_lines import check_steps, joined, trails_of
from recommender.arrays import Flags
from recommender.errors import FootpathError
from recommender.files import tables
from recommender.files.cells import NO_TEXT, NO_VALUE, Names, decimal_mark, number
from recommender.files.text import (
    MAX_LINE,
    MAX_WHOLE_FILE,
    Lines,
    batches,
    head,
    is_remark,
    opened,
    read_lines,
    without_remarks,
)
from recommender.files.unpacking import is_parquet

if TYPE_CHECKING:
    import polars as pl

MAX_FEATURES = 1000
MAX_FEATURE_CELLS = 20_000_000
_MAX_FEATURE_BYTES = 256 << 20
_HEADINGS = {"trail": "trail"}
_SAMPLE = 10_000  # lines that tell a table from bare trails, and show the decimal mark
_MSNBC_NAMES, _MSNBC_TRAILS = "% Different categories", "% Sequences"
_WIKISPEEDIA_GAME = re.compile(r"[0-9a-f]{16}\t\d+\t\d+\t([^\t]+)")
# A spreadsheet's last row: the word, and beside it only numbers.
_TOTAL = re.compile(
    r"""[\s",;|]*+(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt\w*)[\s\d":.,;|%'+-]*+""", re.I
)
_NOT_TRAILS = {
    r"\S+ \S+ \S+ \[\d\d/|#Fields:": "It is an access log. Run `footpath import` on it, then analyse with no FILE.",
    r"(?i)(?=.*\bvisitor\b)(?=.*\btime\b)(?=.*\burl\b)": "It is a table of views. Run `footpath import` on it, then "
    "analyse with no FILE.",
    r"""\{|\[[\s\["'\d]""": "It looks like JSON. Write one trail a line, with spaces, tabs, commas or semicolons.",
}


def read_trails(path: str | Path) -> TrailSet:
    """Read a trails file; `-` is standard input. Repeats are kept, and `<` is the page returned to."""
    with opened(path) as stream:
        if is_parquet(stream):
            trails = _parquet(stream)
        else:
            with read_lines(stream, remarks=True) as lines:
                trails = _text(lines)
        if not len(trails):
            raise FootpathError("It holds no trails. Write one a line, with spaces, tabs, commas or semicolons.")
    return trails


def _text(lines: Lines) -> TrailSet:
    top = [line.strip() for line in head(lines, 100) if line.strip()]
    if top and top[0].startswith(_MSNBC_NAMES):
        return _msnbc(lines)
    first = next((line for line in top if not is_remark(line)), "")
    if _WIKISPEEDIA_GAME.match(first):
        return _of_lines(_wikispeedia(lines))
    if (table := _table(lines)) is not None:
        return table
    for pattern, message in _NOT_TRAILS.items():
        if re.match(pattern, first):
            raise FootpathError(message)
    return trails_of(lines.texts())[0]


def _msnbc(lines: Lines) -> TrailSet:
    top = head(lines, _SAMPLE)
    end = next((at for at, line in enumerate(top) if line.startswith(_MSNBC_TRAILS)), 0)
    header = " ".join(line for line in top[:end] if not is_remark(line))
    topics = {str(at): name for at, name in enumerate(header.split(), 1)}
    trails = _of_lines(islice(lines, end, None))
    return replace(trails, names=[topics.get(name, name) for name in trails.names], unit="topic")


def _wikispeedia(lines: Lines) -> Iterator[str]:
    for at, line in enumerate(lines, 1):
        if game := _WIKISPEEDIA_GAME.match(line):
            yield game[1]
        elif line.strip() and not is_remark(line):
            raise FootpathError(f"Line {at} is not a Wikispeedia game, as the others are. Repair or remove it.")


def _of_lines(lines: Iterable[str]) -> TrailSet:
    return trails_of(map("\n".join, batches(lines)))[0]


def _table(lines: Lines) -> TrailSet | None:
    """Read a table with a `trail` column, or return None. A site may well have a page named `trail`."""
    sample = head(lines, _SAMPLE)
    top = without_remarks(sample)
    for header in tables.headers(top, _HEADINGS, "\t;,|"):
        names, at = header.names, header.line
        place = names.index(header.fields["trail"])
        if len(names) == 1:
            if re.search(r"[\t;,|]", top[at - 1]):
                continue  # split at the wrong delimiter
            return None if at > 1 and top[at - 2].strip() else _of_lines(_without_totals(islice(lines, at, None)))
        rows = [tables.cells(line, header.delimiter) for line in _without_totals(sample[at:])]
        rows = [row for row in rows if any(row) and row != names and (len(row) >= len(names) or not is_remark(row[0]))]
        are_pages = not {*names}.isdisjoint(cell for row in rows for cell in row if cell)
        has_steps = any(re.search(r"[\s;,>→]", cell) for row in rows for cell in row[place : place + 1])
        if rows and not are_pages and all(len(row) > place and row[place] in NO_TEXT for row in rows):
            if len(trails := _of_rows(lines, header)):
                return trails
            raise FootpathError(f"Its column {names[place]} is empty. Put a trail in each row, as in `home tea cart`.")
        is_even = len(set(map(len, rows))) == 1
        if (has_steps and is_even) or (not are_pages and (has_steps or at == 1)):
            is_ragged = len({sum(map(bool, row[place:])) for row in rows} - {0}) > 1
            if any(names[place + 1 :]) or (has_steps and not is_ragged):
                return _of_rows(lines, header)
            # A spreadsheet with one step to a cell has a heading only over the first. No step may be cut off.
            if place:
                return _of_rows(lines, header._replace(names=names[: place + 1]))
            return _of_lines(_without_totals(islice(lines, at, None)))
    return None


def _without_totals(lines: Iterable[str]) -> Iterator[str]:
    return ("" if _TOTAL.fullmatch(line) else line for line in lines)


def _of_rows(lines: Lines, header: tables.Header) -> TrailSet:
    import polars as pl

    names = [name for name in header.names if name and name != header.fields["trail"]]
    _check_width(len(names))
    table = pl.DataFrame()
    numbered = tables.rows(_without_totals(lines), header, [header.fields["trail"], *names])
    found = (row for _, row in numbered if row[0] not in NO_TEXT)

    def texts() -> Iterator[str]:
        for rows in batches(found, lambda row: len(row) + len("".join(row))):
            cells, *columns = zip(*rows, strict=True)
            _append(table, pl.DataFrame(dict(zip(names, columns, strict=True))))
            yield "\n".join(cells)

    trails, filled = trails_of(texts())
    if not table.width:
        return trails
    mark = decimal_mark({cell for row in table.head(_SAMPLE).iter_rows() for cell in row})
    return replace(trails, features=pl.DataFrame([_feature(column, mark) for column in table]).filter(filled))


def _check_width(features: int) -> None:
    if features > MAX_FEATURES:
        raise FootpathError(f"It has more than {MAX_FEATURES:,} features. Remove those that are not needed.")


def _append(features: "pl.DataFrame", rows: "pl.DataFrame") -> None:
    features.vstack(rows, in_place=True)
    if features.width * features.height > MAX_FEATURE_CELLS or features.estimated_size() > _MAX_FEATURE_BYTES:
        raise FootpathError(
            f"Its features have more than {MAX_FEATURE_CELLS:,} cells or {_MAX_FEATURE_BYTES >> 20} MiB. "
            "Give a part of it."
        )


def _feature(cells: "pl.Series", mark: str | None) -> "pl.Series":
    """Make a column of whole numbers, or else of numbers, or else of text."""
    import polars as pl

    values = cells.replace(list(NO_VALUE), None)
    for kind in (pl.Int64,) if mark == "," else (pl.Int64, pl.Float64):
        if (cast := values.cast(kind, strict=False)).count() == values.count() > 0:
            return cast
    distinct = values.drop_nulls().unique()
    if distinct.is_empty() or any(number(cell, mark) is None for cell in distinct):
        return cells.replace(list(NO_TEXT), None)
    read = np.fromiter((number(cell, mark) for cell in distinct), float, len(distinct))
    numbers = values.replace_strict(distinct, pl.Series(read), default=None, return_dtype=pl.Float64)
    return whole if ((whole := numbers.cast(pl.Int64, strict=False)).eq_missing(numbers)).all() else numbers


def _parquet(stream: io.BufferedReader) -> TrailSet:
    import polars as pl

    from recommender.files.frames import parquet_chunks, reading_parquet, scan_parquet

    with tempfile.TemporaryDirectory() as folder, reading_parquet():
        table, schema = scan_parquet(stream, folder)
        if (name := tables.fields_named(schema, _HEADINGS).get("trail")) is None:
            raise FootpathError("It has no `trail` column. For a table of views, run `footpath import`.")
        check_steps(table.select(pl.len()).collect().item())
        _check_width(len(schema) - 1)
        features = pl.DataFrame()
        for part in parquet_chunks(table.drop(name)) if len(schema) > 1 else ():
            _append(features, part)
        if schema[name].is_nested():
            trails, filled = _of_lists(parquet_chunks(table.select(pl.col(name).cast(pl.List(pl.String)))))
        else:
            cells = _cells(parquet_chunks(table.select(pl.col(name).cast(pl.String))))
            trails, filled = trails_of(map("\n".join, batches(cells)))
    return replace(trails, features=features.filter(filled)) if features.width else trails


def _cells(chunks: "Iterable[pl.DataFrame]") -> Iterator[str]:
    size = 0
    for chunk in chunks:
        cells = chunk.to_series().fill_null("")
        size += int(cells.str.len_bytes().sum())
        if size > MAX_WHOLE_FILE or (cells.str.len_chars() > MAX_LINE).any():
            raise FootpathError(f"It holds more than 1 GiB, or a trail of over {MAX_LINE:,} characters. Give less.")
        yield from cells.str.replace_all("\n", " ", literal=True).to_list()


def _of_lists(chunks: "Iterable[pl.DataFrame]") -> tuple[TrailSet, Flags]:
    names, count = Names(), 0
    states, lengths = [], []
    for chunk in chunks:
        lists = chunk.to_series()
        lengths.append(sizes := lists.list.len().fill_null(0).to_numpy().astype(np.int32))
        count = check_steps(count + int(sizes.sum()))
        states.append(names.numbers(map(str, lists.filter(sizes > 0).explode())))
    return joined(states, lengths, names)
