"""Pages through long tables: HTML gets a screenful, JSON more, and CSV all rows."""

import polars as pl

from footpath.dashboard.data.query import Query
from recommender.analysis.report import Hyperlink

_JSON_ROWS = 1000


def leading(query: Query, rows: pl.DataFrame, shown: int) -> pl.DataFrame:
    return rows if query.form == "csv" else rows.head(_size(query, shown))


def paged(query: Query, page: str, rows: pl.DataFrame, shown: int = 50) -> tuple[pl.DataFrame, list[Hyperlink]]:
    """Return the rows that `skip` asks for, and links to the previous and next ones."""
    if query.form == "csv":
        return rows, []
    skip, size = min(query.number("skip"), rows.height), _size(query, shown)

    def to(start: int) -> str:
        return query.link(page, **{**query.parameters, "skip": start or None})

    links = [Hyperlink("← Previous", to(max(0, skip - size)))] if skip else []
    if skip + size < rows.height:
        links.append(Hyperlink(f"Next {min(size, rows.height - skip - size):,} of {rows.height:,} →", to(skip + size)))
    return rows.slice(skip, size), links


def _size(query: Query, shown: int) -> int:
    return shown if query.form == "html" else min(query.number("limit", _JSON_ROWS), 2**31)
