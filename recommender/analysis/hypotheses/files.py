"""The user's own hypotheses: a file of weights, or a Python file. docs/hypotheses.md describes them."""

import inspect
import math
import re
import runpy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from recommender.analysis.hypotheses.hypothesis import MAX_BELIEFS, Function
from recommender.errors import FootpathError
from recommender.files import text_file

_FROM = {"from", "source", "src", "from_page", "linksource", "prev"}
_TO = {"to", "target", "dst", "destination", "to_page", "linktarget", "next", "curr"}
_WEIGHT = {"weight", "belief", "probability", "prob", "p", "count", "n", "value", "score"}
_HEADER_WITHIN = 20  # rows
_NO_WEIGHT = {"", "0", "0.0", "-", "na", "n/a", "#n/a", "nan", "null"}
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")
_FORMS = "Write rows of from, to and weight, or a table with the pages along its top and down its side."

type Row = tuple[int, list[str]]  # a line's number and its cells
type Cell = tuple[int, str, str, str]  # line, from, to and weight


class Weights(NamedTuple):
    matrix: sparse.coo_array  # over the trails' pages
    unknown: list[str]  # pages of the file that are in no trail


def read_functions(path: str | Path, names: Sequence[str]) -> list[Function]:
    """Run a Python file. Each function that it defines is a hypothesis, unless its name begins with `_`."""
    try:
        defined = runpy.run_path(str(path), run_name="hypotheses")
    except Exception as error:
        raise FootpathError(f"Running {path} failed with {error!r}. Check its name, or correct it.") from error
    functions = [
        Function(name.replace("_", " "), value, names)
        for name, value in defined.items()
        if inspect.isfunction(inspect.unwrap(value)) and value.__module__ == "hypotheses" and not name.startswith("_")
    ]
    if not functions:
        raise FootpathError(f"{path} defines no function. Write one that takes the list of pages so far.")
    return functions


def read_weights(path: str | Path, names: Sequence[str]) -> Weights:
    """A pair of pages that is listed twice has the sum of its weights."""
    numbers = {_plain(name): number for number, name in enumerate(names)} | {n: at for at, n in enumerate(names)}
    with text_file.opened(path) as content:
        cells = list(_cells(_rows(text_file.lines_of(content))))
        weights = _weights(cells)
        pages = {page: numbers.get(page, numbers.get(_plain(page), -1)) for cell in cells for page in cell[1:3]}
        sources, targets = np.array([(pages[cell[1]], pages[cell[2]]) for cell in cells], int).reshape(-1, 2).T
        kept = (sources >= 0) & (targets >= 0) & (np.array(weights) > 0)
        if not kept.any():
            raise FootpathError(f"It gives no weight to a pair of the trails' pages, such as {names[0]!r}. {_FORMS}")
    matrix = sparse.coo_array((np.array(weights)[kept], (sources[kept], targets[kept])), shape=(len(names),) * 2)
    return Weights(matrix, [page for page, number in pages.items() if number < 0])


def _plain(page: str) -> str:
    return normalize("NFC", unquote(page))


def _rows(lines: list[str]) -> list[Row]:
    filled = [(at, line) for at, line in enumerate(lines, 1) if line.strip('\t;,| "') and not text_file.is_remark(line)]
    uses = {separator: sum(separator in line for _, line in filled) for separator in "\t;,| "}
    separator = next(separator for separator, used in uses.items() if 2 * used >= max(uses.values()))
    if sum(line.count(separator) for _, line in filled) > MAX_BELIEFS:
        raise FootpathError(f"It has more than {MAX_BELIEFS:,} cells. List only the pairs that have a weight.")
    return [(at, text_file.cells(line, separator, keep_empty=separator != " ")) for at, line in filled]


def _cells(rows: list[Row]) -> Iterator[Cell]:
    for number, (_, header) in enumerate(rows[:_HEADER_WITHIN]):
        names = [name.casefold().replace(" ", "_") for name in header]
        places = [next((at for at, name in enumerate(names) if name in kind), None) for kind in (_FROM, _TO, _WEIGHT)]
        if places[0] is not None and places[1] is not None:
            others = [at for at, name in enumerate(names) if name and at not in places[:2]]
            if places[2] is None and len(others) > 1:
                raise FootpathError("It is unclear which column holds the weights. Name that one `weight`.")
            weight = places[2] if places[2] is not None else next(iter(others), None)
            body = [row for row in rows[number + 1 :] if row[1] != header]
            return _of_pairs(body, len(header), places[0], places[1], weight)
    # A title may stand above the table, and a spreadsheet may pad its rows.
    while rows and sum(map(bool, rows[0][1])) < 2:
        rows = rows[1:]
    width = max((at + 1 for _, row in rows for at, cell in enumerate(row) if cell), default=0)
    rows = [(at, row[:width]) for at, row in rows]
    if not rows:
        raise FootpathError(f"It holds no weights. {_FORMS}")
    # R leaves out the corner's cell.
    columns = rows[0][1] if len(rows[0][1]) == width - 1 else rows[0][1][1:]
    sides = [row[0] for _, row in rows[1:]]
    if not rows[0][1][0] or (width > 2 and sorted(sides) == sorted(columns)) or (width > 3 and {*sides} & {*columns}):
        if len(set(columns)) < len(columns) or len(set(sides)) < len(sides):
            raise FootpathError(f"Its first row or column names a page twice, or lacks the names. {_FORMS}")
        return _of_square(columns, rows[1:])
    if width > 3:
        raise FootpathError(f"It has {width} columns, and no header that names them. {_FORMS}")
    return _of_pairs(rows, width, 0, 1, 2 if width == 3 else None)


def _of_pairs(rows: list[Row], width: int, source: int, target: int, weight: int | None) -> Iterator[Cell]:
    for line, row in rows:
        if any(row[width:]):
            raise FootpathError(f"Line {line} has more cells than the header. Quote cells that hold the separator.")
        if len(row) <= max(source, target, weight or 0) or not (row[source] and row[target]):
            raise FootpathError(f"Line {line} lacks a page or its weight. Complete it or remove it.")
        yield line, row[source], row[target], "1" if weight is None else row[weight]


def _of_square(columns: list[str], rows: list[Row]) -> Iterator[Cell]:
    for line, (source, *weights) in rows:
        if len(weights) > len(columns):
            raise FootpathError(f"Line {line} has more cells than the header. Quote cells that hold the separator.")
        for target, weight in zip(columns, weights, strict=False):
            if weight.casefold() not in _NO_WEIGHT:
                yield line, source, target, weight


def _weights(cells: list[Cell]) -> list[float]:
    lines = {text: line for line, _, _, text in reversed(cells)}
    with_comma = [text for text in lines if "," in text]
    if with_comma and all(map(_THOUSANDS_OR_DECIMALS.fullmatch, with_comma)):
        raise FootpathError(f"{with_comma[0]} may be thousands or decimals. Write it without the comma.")
    if with_comma and (dotted := [text for text in lines if "." in text]):
        raise FootpathError(f"It has both {with_comma[0]} and {dotted[0]}. Write numbers without thousands separators.")
    values = {}
    for text, line in lines.items():
        try:
            value = float(normalize("NFKC", text).replace(" ", "").replace(",", ".").removesuffix("%"))
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise FootpathError(f"Line {line} has the weight {text!r}, which is no number of 0 or more. {_FORMS}")
        values[text] = value / 100 if text.endswith("%") else value
    return [values[cell[3]] for cell in cells]
