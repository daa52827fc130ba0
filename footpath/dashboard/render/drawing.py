"""Renders a result as HTML, with the templates in templates/."""

import functools
from collections.abc import Mapping
from urllib.parse import unquote, urlencode

import msgspec
from markupsafe import Markup

from footpath.dashboard.data.query import CARRIED, DashboardPage, Query
from footpath.dashboard.data.result import Result
from footpath.dashboard.data.span import RANGES
from footpath.dashboard.pages import PAGES
from footpath.dashboard.render import exports
from footpath.dashboard.render.assets import TEMPLATES
from recommender.analysis import formats
from recommender.analysis.report import Table
from recommender.store.views.imports import UNNAMED

_HEADINGS = {400: "That did not work", 404: "Not found", 500: "Something went wrong", 503: "Redis is away"}


def page(page: DashboardPage, query: Query, result: Result, sites: list[str]) -> str:
    def here(name: str = page.name, /, **changes: object) -> str:
        return query.link(name, **{**query.parameters, **changes})

    return TEMPLATES.get_template(result.template).render(
        pages=PAGES,
        page=page,
        query=query,
        result=result,
        sites=sites,
        ranges=RANGES,
        carried=CARRIED,
        link=query.link,
        here=here,
        written=functools.partial(formats.written, zone=query.zone),
        table_names={id(table): name for name, table in exports.tables(result).items()},
    )


def problem(page: DashboardPage | None, message: str, status: int, parameters: Mapping[str, str]) -> str:
    # Dates that were refused are not carried on, or every link would lead to the same refusal.
    site = f"?{urlencode({'site': parameters['site']})}" if "site" in parameters and status != 404 else ""
    return TEMPLATES.get_template("problem.html").render(
        pages=PAGES, page=page, heading=_HEADINGS[status], message=message, status=status, link=lambda name: name + site
    )


def _bar_widths(table: Table) -> list[float]:
    cells = [None if table.bars is None else row[table.bars] for row in table.rows[: table.shown]]
    values = [cell if isinstance(cell, int | float) and cell > 0 else 0 for cell in cells]
    most = max(values, default=0) or 1
    return [round(100 * value / most, 1) for value in values]


def _wrapping(text: str) -> Markup:
    """Let a long path break before its slashes."""
    return Markup("<wbr>/").join(text.split("/"))


TEMPLATES.filters.update(
    bar_widths=_bar_widths,
    identity=id,
    json=lambda value: msgspec.json.encode(value).decode(),
    readable=lambda text: unquote(text) if text.startswith("/") else text,
    share=formats.share,
    site_label=lambda name: "Imported log" if name == UNNAMED else name,
    wrapping=_wrapping,
    sort_of=lambda value: type(value).__name__,
)
