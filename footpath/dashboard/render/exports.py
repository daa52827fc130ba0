"""Renders a result as JSON and a table as CSV. Both hold raw values, with times in ISO 8601."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import batched, chain
from typing import Any
from zoneinfo import ZoneInfo

from footpath.dashboard.render.line_chart import laid_out
from recommender.analysis.formats import Kind, Value, is_unknown, moment
from recommender.analysis.report import Block, Chart, Empty, Report, Statistics, Tabs, TimeChart
from recommender.analysis.tables import Button, Cell, Formatted, Hyperlink, LazyRows, Table

# A spreadsheet runs a cell that begins so. Where lists are split at semicolons, a cell also begins after one.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?[\d.,]+(?:e[+-]?\d+)?%?")


def key(label: str) -> str:
    return re.sub(r"\W+", "_", label.lower()).strip("_")


def _every_block(result: Report) -> Iterator[Block]:
    for block in result.blocks:
        yield block
        yield from block.tables if isinstance(block, Tabs | Statistics) else ()
        yield from block.charts if isinstance(block, Statistics) else ()


def tables(result: Report) -> dict[str, Table]:
    found: dict[str, Table] = {}
    for block in _every_block(result):
        if isinstance(block, Table):
            name = key(block.title)
            found[f"{name}_{len(found) + 1}" if name in found else name] = block
    return found


def as_data(result: Report, zone: ZoneInfo) -> dict[str, Any]:
    blocks = (laid_out(one).chart if isinstance(one, TimeChart) else one for one in _every_block(result))
    return {
        "finding": result.finding,
        "notes": [*result.notes, *(block.advice for block in result.blocks if isinstance(block, Empty))],
        "figures": {key(figure.label): _raw(figure.value, figure.kind, zone) for figure in result.figures},
        "tables": {name: records(table, zone) for name, table in tables(result).items()},
        "charts": [block for block in blocks if isinstance(block, Chart)],
        **({"advice": result.advice} if result.advice else {}),
        **result.data,
    }


def records(table: Table, zone: ZoneInfo) -> list[dict[str, Value]]:
    names, rows = _plain(table, zone)
    return [dict(zip(names, row, strict=True)) for row in rows]


def csv_parts(table: Table, zone: ZoneInfo) -> Iterator[bytes]:
    names, rows = _plain(table, zone)
    yield codecs.BOM_UTF8  # without it, Excel assumes a legacy charset
    for batch in batched(chain[Sequence[Value]]([names], rows), 5000):
        text = io.StringIO()
        csv.writer(text).writerows(map(_without_formula, row) for row in batch)
        yield text.getvalue().encode()


def _plain(table: Table, zone: ZoneInfo) -> tuple[list[str], Iterator[list[Value]]]:
    held = () if isinstance(table.rows, LazyRows) else table.rows
    exported = [
        (place, column)
        for place, column in enumerate(table.columns)
        if not any(isinstance(row[place], Button) for row in held)
    ]
    names: list[str] = []
    for place, column in exported:
        name = key(column.label)
        names.append(name if name and name not in names else f"{name or 'column'}_{place + 1}")
    return names, ([_raw(row[place], column.kind, zone) for place, column in exported] for row in table.rows)


def _raw(cell: Cell, kind: Kind, zone: ZoneInfo) -> Value:
    if isinstance(cell, Hyperlink):
        return cell.text
    if isinstance(cell, Formatted):
        return _raw(cell.value, kind, zone)
    if isinstance(cell, Button) or is_unknown(cell):
        return None
    if kind == "time" and isinstance(cell, int | float):
        return moment(int(cell), zone).isoformat()
    return float(cell) if isinstance(cell, float) else cell  # NumPy's floats are floats that JSON does not know


def _without_formula(value: Value) -> Value:
    return _FORMULA.sub("'", value) if isinstance(value, str) and not _NUMBER.fullmatch(value) else value
