"""What the panel would show on a page, or to a visitor."""

import polars as pl

from footpath.dashboard.data.query import Query
from recommender.analysis.report import Block, Field, Form
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.errors import FootpathError
from recommender.sections import LABELS
from recommender.suggester import Suggester
from recommender.urls import clean

_MAX_TRAIL = 200
_UNCRAWLED = "Ranked from the log. Visitors see it once a crawl finds it public."


def section_name(section: str) -> str:
    return LABELS.get(section, section)


def blocks(query: Query) -> list[Block]:
    trail, visitor = _visit(query)
    if (url := query.url()) and trail[-1:] != [url]:
        trail.append(url)
    trail, suggester = trail or ["/"], query.holder.suggester()
    fields = [
        Field("url", "Page", query.text("url"), hint="/"),
        Field("visitor", "Visitor, from the log", query.text("visitor"), hint="A newcomer"),
    ]
    who = "a newcomer"
    if query.text("visitor"):
        who = f"this {'anonymous' if visitor is None else 'remembered'} visitor, after their latest visit,"
    table = Table(
        "Preview",
        [Column("Section"), Column("Page"), Column("Reason", "prose")],
        _rows(query, suggester, trail, visitor) if suggester else [],
        f"What {who} is offered on {query.named(trail[-1])}.",
        "There is nothing to suggest here." if suggester else "There are no models yet. Run “footpath train”.",
    )
    return [Form(fields, "Preview", title="Try a page or a visitor"), table]


def _visit(query: Query) -> tuple[list[str], int | None]:
    """The visitor's latest trail, and their pseudonym if the proxy would know them by it."""
    if not (name := query.text("visitor")):
        return [], None
    tables = query.history.tables()
    visits = tables.visits.filter(query.is_visitor()).select("visit", "visitor", "views", "remembered").collect()
    if (people := visits["visitor"].n_unique()) != 1:
        found = "Several visitors begin" if people else "No visitor begins"
        raise FootpathError(f"{found} with {name}. Copy the whole pseudonym from the log.")
    for visit, visitor, _, remembered in visits.filter(pl.col("views") > 0).tail(1).rows():
        trail = tables.views.filter("step", visit=visit).select("page").tail(_MAX_TRAIL).collect()
        return trail["page"].to_list(), visitor if remembered else None
    return [], None


def _rows(
    query: Query, suggester: Suggester, trail: list[str], visitor: int | None
) -> list[tuple[str, Hyperlink, str]]:
    def onward(address: str, title: str) -> Hyperlink:
        page = clean(address, query.settings.url_rules())
        return Hyperlink(
            address, query.link("suggestions", url=page, visitor=query.text("visitor")) + "#preview", title
        )

    if not query.catalog:
        ranked = suggester.ranking(trail, visitor, query.settings.suggestions)
        return [(section_name("next"), onward(item.url, ""), _UNCRAWLED) for item in ranked]
    return [
        (section_name(section.id), onward(item.url, item.title), item.reason)
        for section in suggester.sections(trail, visitor)
        for item in section.items
    ]
