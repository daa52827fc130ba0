"""Renders a result as HTML, with the templates in templates/."""

import functools
import re
from collections.abc import Iterator, Mapping
from urllib.parse import urlencode

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from footpath.dashboard.data.filters import FILTERS, Condition, as_parameters
from footpath.dashboard.data.query import CARRIED, DashboardPage, Query
from footpath.dashboard.data.span import RANGES
from footpath.dashboard.pages import PAGES, SHARED_PAGES
from footpath.dashboard.render import exports
from footpath.dashboard.render.assets import TEMPLATES
from footpath.dashboard.render.line_chart import laid_out
from recommender.analysis import formats
from recommender.analysis.report import Report
from recommender.analysis.tables import Button, Hyperlink, Table
from recommender.store.views.imports import UNNAMED

_HEADINGS = {
    202: "One moment",
    400: "That did not work",
    403: "Not allowed",
    404: "Not found",
    500: "Something went wrong",
    503: "Redis is away",
}


def page(page: DashboardPage, query: Query, result: Report, sites: list[str], typed: Mapping[str, str] = {}) -> str:
    """`typed` has the parameters as they were sent, where some were refused."""

    def here(name: str = page.name, /, **changes: object) -> str:
        return query.link(name, **{**query.parameters, **changes})

    def chip_links() -> Iterator[tuple[Condition, str, str]]:
        """Yield each filter, and the addresses with it negated and without it."""
        for one in (every := query.conditions):
            negated = tuple(other._replace(negated=other.negated != (other == one)) for other in every)
            without = tuple(other for other in every if other != one)
            yield one, here(skip=None, **as_parameters(negated)), here(skip=None, **as_parameters(without))

    tables = exports.tables(result)
    if (alone := query.text("table")) in tables:
        table = tables[alone] = replace(tables[alone], shown=None, half=False, more=())
        back = Hyperlink("← Back", f"{here(table=None)}#{alone}")
        result = Report(result.finding, [table], title=result.title, controls=[back])
    return TEMPLATES.get_template(result.template).render(
        pages=SHARED_PAGES if query.is_shared else PAGES,
        page=page,
        query=query,
        result=result,
        sites=sites,
        typed=typed,
        ranges=RANGES,
        carried=CARRIED,
        filters=FILTERS,
        unfiltered=dict.fromkeys(FILTERS),
        chip_links=chip_links,
        link=query.link,
        here=here,
        written=functools.partial(formats.written, zone=query.zone),
        table_names={id(table): name for name, table in tables.items()},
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


def _removed(button: Button) -> str:
    """Name what a button removes, from what it posts: `the goal “Applied”`, or `the pin “/a” on “/news/”`."""
    values = dict(button.values)
    on, kind = values.pop("on", ""), values.pop("kind", "") or next(iter(values))
    what = ", ".join(values.values())
    named = formats.counted(int(what), "day") if kind == "max_age_days" else f"“{what}”"
    return f"the {'limit to' if kind in ('only', 'max_age_days') else kind} {named}" + (f" on “{on}”" if on else "")


def _wrapping(text: str) -> Markup:
    """Let a long path break before its slashes."""
    return Markup("<wbr>/").join(re.split("/(?=[^/])", text))


TEMPLATES.filters.update(
    bar_widths=_bar_widths,
    identity=id,
    json=lambda value: msgspec.json.encode(value).decode(),
    laid_out=laid_out,
    readable=formats.readable,
    removed=_removed,
    share=formats.share,
    site_label=lambda name: "Imported log" if name == UNNAMED else name,
    wrapping=_wrapping,
    sort_of=lambda value: type(value).__name__,
)
