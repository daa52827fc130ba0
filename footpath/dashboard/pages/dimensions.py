"""Tables of visits by source, device and the like, in which each row leads to its filter."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.filters import FILTERS, NO_REFERRER, NONE, UNKNOWN
from footpath.dashboard.data.query import Query
from recommender.analysis.channels import DIRECT
from recommender.analysis.tables import Cell, Column, Hyperlink, Table
from recommender.dimensions.targets import is_download
from recommender.urls import MASK

SHOWN = 7
_NO_TAGS = "No visit came by a link with utm_ parameters."
_NO_REFERRERS = "No visit named another site as its way in. A log in Common format never does."


class Dimension(NamedTuple):
    title: str
    filter: str
    empty: str = "Nothing in these dates."
    heading: str = ""  # of its first column, if not the filter's label
    hint: str = ""  # how to make it known


SOURCES = (
    Dimension("Sources", "source"),
    Dimension("Channels", "channel"),
    Dimension("Referrers", "referrer", _NO_REFERRERS, "Site"),
    Dimension("Campaigns", "campaign", _NO_TAGS),
    Dimension("UTM sources", "utm_source", _NO_TAGS),
    Dimension("UTM media", "utm_medium", _NO_TAGS),
)
SOFTWARE = (Dimension("Devices", "device"), Dimension("Browsers", "browser"), Dimension("Systems", "os"))
PLACES = (
    Dimension("Countries", "country", hint="To know countries, set country_header or country_database."),
    Dimension("Languages", "language"),
)
ENTRIES = Dimension("Entry pages", "entry", heading="Page")
OUTBOUND = Dimension("Outbound links", "took", "No one took a link to another site.", "Link")
DOWNLOADS = Dimension("Downloads", "took", "No one took a link to a file.", "File")
EVENTS = Dimension("Events", "event", "The site sent no event. Its scripts can call footpath.track(name).")
SEARCHES = Dimension("Searches", "searched", "No search of the site is known.", "Words")
ACTIONS = (OUTBOUND, DOWNLOADS, SEARCHES, EVENTS)


def rows_of(dimension: Dimension, counted: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of a filter's breakdown that a dimension lists."""
    values = counted["value"]
    if dimension in (OUTBOUND, DOWNLOADS):
        files = [value.startswith("/") or is_download(value) for value in values]
        return counted.filter(pl.Series(files, dtype=pl.Boolean) == (dimension == DOWNLOADS))
    if (values == NO_REFERRER).all():
        return counted.clear()
    return counted.filter(values != NONE)


def table(
    query: Query, page: str, dimension: Dimension, rows: pl.DataFrame, columns: Sequence[Column], title: str = ""
) -> Table:
    """Make a table of `rows`: values, and then the figures that `columns` name."""
    shown, values = query.leading(rows, SHOWN), rows["value"]
    note = dimension.hint if (values == UNKNOWN).all() else ""
    if dimension.filter in ("source", "channel") and (values == DIRECT).all() and not query.conditions:
        note = _NO_REFERRERS
    if dimension == SEARCHES and (values == MASK).any():
        note = "The words of searches are kept only with search_terms = true, and never those that look personal."
    return Table(
        title or dimension.title,
        [Column(dimension.heading or FILTERS[dimension.filter].label), *columns],
        [(_cell(query, page, dimension.filter, value), *figures) for value, *figures in shown.iter_rows()],
        note,
        dimension.empty,
        bars=1,
        half=True,
        total=rows.height,
        tab=dimension.title,
    )


def _cell(query: Query, page: str, name: str, value: str) -> Cell:
    if query.form != "html":
        return value
    if FILTERS[name].is_page:
        return page_filter(query, page, name, value)
    return Hyperlink(FILTERS[name].names.get(value, value), query.filtered(page, name, value))


def page_filter(query: Query, page: str, name: str, url: str) -> Hyperlink:
    """Return a cell that filters by one of the site's pages, and also leads to its figures."""
    return Hyperlink(url, query.filtered(page, name, url), query.titles.get(url, ""), query.link("pages", url=url))
