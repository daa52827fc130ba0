"""Reads the user's own hypotheses from a file of weights or a Python file, as docs/hypotheses.md describes."""

import inspect
import math
import runpy
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from recommender.analysis.hypotheses.hypothesis import MAX_BELIEFS, Function
from recommender.arrays import Floats
from recommender.errors import FootpathError
from recommender.files import tables, text
from recommender.files.cells import Names, decimal_mark, number
from recommender.files.tables import Header, Row
from recommender.files.text import Lines, spooled

_HEADINGS = {
    "from": "from source src frompage linksource prev",
    "to": "to target dst destination topage linktarget next curr",
    "weight": "weight belief probability prob p count n value score",
}
_NO_WEIGHT = {"", "0", "0.0", "-", "na", "n/a", "#n/a", "nan", "null"}
_FORMS = "Write rows of from, to and weight, or a table with the pages along its top and down its side."

type Pair = tuple[int, str, str, str]  # line, from, to and weight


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
    """Read a file of weights as a matrix over the pages in `names`. A pair that is listed twice gets the sum."""
    numbers = {_plain(name): at for at, name in enumerate(names)} | {name: at for at, name in enumerate(names)}
    pages, places = Names(), array("i")  # each pair's line, from and to

    def cells(pairs: Iterable[Pair]) -> Iterator[str]:
        for line, source, target, weight in pairs:
            places.extend((line, pages[source], pages[target]))
            yield weight.replace("\n", "\\n")

    with text.opened(path) as stream, text.read_lines(stream) as lines, spooled(cells(_pairs(lines))) as written:
        weights = _weights(written, places)
        known = np.fromiter((numbers.get(page, numbers.get(_plain(page), -1)) for page in pages), np.int32)
        sources, targets = (known[np.asarray(places)[at::3]] for at in (1, 2))
        used = (sources >= 0) & (targets >= 0) & (weights > 0)
        if not used.any():
            raise FootpathError(f"It gives no weight to a pair of the trails' pages, such as {names[0]!r}. {_FORMS}")
    matrix = sparse.coo_array((weights[used], (sources[used], targets[used])), shape=(len(names),) * 2)
    return Weights(matrix, [page for page, at in zip(pages, known, strict=True) if at < 0])


def _plain(page: str) -> str:
    return normalize("NFC", unquote(page))


def _pairs(lines: Lines) -> Iterator[Pair]:
    delimiter = tables.delimiter_of(lines)
    if sum(batch.count(delimiter) for batch in lines.texts()) > MAX_BELIEFS:
        raise FootpathError(f"It has more than {MAX_BELIEFS:,} cells. List only the pairs that have a weight.")
    if header := tables.header_with(lines, _HEADINGS, "from", "to"):
        names = _pair_columns(header)
        return _of_list(tables.rows(lines, header, names), len(names))
    rows = tables.bare_rows(lines)
    if (first := next(rows, None)) is None:
        raise FootpathError(f"It holds no weights. {_FORMS}")
    top, sides, height = first[1], Names(), 0
    width = len(top)
    for _, row in rows:
        width, height = max(width, len(row)), height + 1
        if row[0] not in sides:
            sides.numbers(row[:1])
    # R leaves out the corner's cell.
    columns = top if len(top) == width - 1 else top[1:]
    is_square = height == len(columns) and {*sides} == {*columns}
    if not top[0] or (width > 2 and is_square) or (width > 3 and {*sides} & {*columns}):
        if len(set(columns)) < len(columns) or len(sides) < height:
            raise FootpathError(f"Its first row or column names a page twice, or lacks the names. {_FORMS}")
        return _of_square(columns, islice(tables.bare_rows(lines), 1, None))
    if width > 3:
        raise FootpathError(f"It has {width} columns, and no header that names them. {_FORMS}")
    return _of_list(tables.bare_rows(lines), width)


def _pair_columns(header: Header) -> list[str]:
    """Return the columns of from, to and any weight. A lone third column is the weight, whatever its name."""
    names = list(header.fields.values())
    others = [] if "weight" in header.fields else [name for name in header.names if name and name not in names]
    if len(others) > 1:
        raise FootpathError("It is unclear which column holds the weights. Name that one `weight`.")
    return names + others


def _of_list(rows: Iterable[Row], width: int) -> Iterator[Pair]:
    for line, row in rows:
        if len(row) < width or not all(row):
            raise FootpathError(f"Line {line} lacks a page or its weight. Complete it or remove it.")
        yield line, row[0], row[1], row[2] if width == 3 else "1"


def _of_square(columns: list[str], rows: Iterable[Row]) -> Iterator[Pair]:
    for line, (source, *weights) in rows:
        if len(weights) > len(columns):
            raise FootpathError(f"Line {line} has more cells than the header. Quote the cells that hold the delimiter.")
        for target, weight in zip(columns, weights, strict=False):
            if weight.casefold() not in _NO_WEIGHT:
                yield line, source, target, weight


def _weights(cells: Lines, places: Sequence[int]) -> Floats:
    has_commas = any("," in batch for batch in cells.texts())
    mark = decimal_mark(cell for batch in cells.texts() for cell in set(batch.split("\n"))) if has_commas else None
    weights, done = np.empty(len(places) // 3), 0
    for batch in (batch.split("\n") for batch in cells.texts()):
        values = {cell: number(cell, mark) for cell in dict.fromkeys(batch)}
        for cell, value in values.items():
            if value is None or not 0 <= value < math.inf:
                line = places[3 * (done + batch.index(cell))]
                if value is None and number(cell, ",") is not None:
                    raise FootpathError(
                        f"{cell} on line {line} may be thousands or decimals. Write it without the comma."
                    )
                raise FootpathError(f"Line {line} has the weight {cell!r}, which is no number of 0 or more. {_FORMS}")
        weights[done : done + len(batch)] = [values[cell] for cell in batch]
        done += len(batch)
    return weights
