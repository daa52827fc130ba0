"""Parses logs with one request to a line, by a layout or by W3C's list of fields."""

import functools
from collections.abc import Iterable, Iterator

import polars as pl

from recommender.errors import FootpathError
from recommender.files.frames import not_blank
from recommender.importing.formats.dialects import CLOUDFRONT, IIS, PLAIN, dialect_of
from recommender.importing.formats.fields import kind_of
from recommender.importing.formats.layouts import Layout
from recommender.importing.formats.wrappers import parse_unwrapping

_FURTHER = ("front", "middle", "later", "last")  # addresses that a layout found beside the usual one
_MOST_BALANCERS = 5  # for each visitor


def matched(chunks: Iterable[pl.DataFrame], layout: Layout) -> Iterator[pl.DataFrame]:
    """Split each line into fields. A line that does not match gives nulls."""
    is_forwarded: dict[str, bool] = {}
    for chunk in chunks:
        if (lines := not_blank(chunk)).is_empty():
            continue
        rows = parse_unwrapping(lines, functools.partial(_fields, layout=layout))
        if further := [name for name in _FURTHER if name in rows and rows[name].count()]:
            is_forwarded |= {name: _is_forwarded(rows, name) for name in further if name not in is_forwarded}
            before, after = ([name for name in further if is_forwarded[name] == is_so] for is_so in (True, False))
            addresses = pl.concat_str(*before, "address", *after, separator=",", ignore_nulls=True)
            rows = rows.with_columns(address=addresses.replace("", None))
        yield rows


def _is_forwarded(rows: pl.DataFrame, name: str) -> bool:
    """Tell whether a field without a name has the visitors' addresses, and not a balancer's or the server's."""
    own, usual = rows.filter(pl.col(name) != "-").select(name, "address")
    # Only forwarded addresses come in lists.
    if (is_list := own.str.contains(",").any()) != usual.str.contains(",").any():
        return is_list
    if name == "front":  # there are more visitors than balancers
        return own.n_unique() > usual.n_unique()
    # A server has few addresses, but a cloud's balancers may have more than a small site has visitors.
    return own.n_unique() > max(1, usual.n_unique() / _MOST_BALANCERS)


def _fields(lines: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    if not layout.shortcut:
        return _groups(lines, layout.pattern).with_columns(**layout.derived).select(pl.exclude("^part[0-9]+$"))
    rows = _groups(lines, layout.shortcut)
    if not (missed := rows["time"].is_null()).any():
        return rows
    others = _fields(lines.filter(missed), layout._replace(shortcut=""))
    return pl.concat([rows.filter(~missed), others], how="diagonal").sort("line")


def _groups(lines: pl.DataFrame, pattern: str) -> pl.DataFrame:
    # Polars gives a core to each piece.
    groups = pl.col("text").str.extract_groups(pattern).struct.unnest()
    return pl.concat(pl.collect_all(piece.lazy().select("line", groups) for piece in lines.iter_slices(25_000)))


def w3c(chunks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parse a W3C log, as IIS and CloudFront write. Each `#Fields:` line names the fields of the lines after it."""
    names: list[str] = []
    text = pl.col("text")
    for lines in chunks:
        lines = not_blank(lines).with_columns(section=text.str.starts_with("#Fields:").cum_sum())
        for section in lines.partition_by("section"):
            if (first := section["text"][0]).startswith("#Fields:"):
                names = first.split()[1:]
            if not (rows := section.filter(~text.str.starts_with("#"))).is_empty():
                yield _w3c_fields(rows, names)


def _w3c_fields(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    dialect = IIS if dialect_of(names, [CLOUDFRONT]) is PLAIN else CLOUDFRONT
    fields = dialect.fields(names)
    if names and kind_of(fields) != "log":
        raise FootpathError("Its #Fields line lacks date, time, c-ip or cs-uri-stem. Have the server log those.")
    text = pl.col("text")
    tabbed = rows["text"].str.contains("\t").any()
    rows = rows.with_columns(values=text.str.split("\t") if tabbed else text.str.extract_all(r'"[^"]*"|\S+'))
    values = pl.when(pl.col("values").list.len() == len(names)).then("values")
    places = {field: names.index(name) for field, name in fields.items()}
    cells = {field: values.list.get(place, null_on_oob=True).str.strip_chars('"') for field, place in places.items()}
    return dialect.finished(rows.select("line", **cells))
