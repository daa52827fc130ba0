"""The Pages page: every page of the site, with its figures."""

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.pages import one_page, page_links
from footpath.dashboard.pages.lookalikes import chosen_page
from footpath.dashboard.pages.suggestions import curating
from recommender.analysis.formats import counted
from recommender.analysis.report import Field, Form, Report
from recommender.analysis.tables import Column, Table

_MEASURES = {
    "visitors": Column("Visitors", "count"),
    "views": Column("Views", "count"),
    "entries": Column("Entries", "count"),
    "exits": Column("Exits", "count"),
    "active_time": Column("Active time", "seconds"),
    "interest": Column("Interest", "number"),
    "scroll_depth": Column("Scroll depth", "share"),
}
_NOTE = "Active time is the mean of a view. Interest, from 0 to 1, is how much a view held the visitor."


def answer(query: Query) -> Report:
    if url := chosen_page(query):
        return one_page.answer(query, url)
    order = query.choice("sort", _MEASURES)
    if not query.selection.size:
        nothing = query.no_views()
        return Report(nothing.finding, nothing.blocks, data={"pages": [], "total": 0})
    pages = query.cached("pages", lambda: traffic.by_page(query.selection).collect())
    if text := query.text("search"):
        pages = pages.filter(pages["url"].is_in(query.pages_like(text).implode()))
    skip, size, more = query.paging("pages", pages.height)
    shown = pages.select("url", *_MEASURES).sort(order, descending=True, nulls_last=True, maintain_order=True)
    shown = shown.slice(skip, size)
    table = Table(
        "Pages",
        [Column("Page"), *_MEASURES.values()],
        [(query.page(url), *figures) for url, *figures in shown.iter_rows()],
        _NOTE,
        "No page's address or title holds that text.",
        bars=1 + list(_MEASURES).index(order),
        more=more,
    )
    orders = {name: column.label for name, column in _MEASURES.items()}
    search = Field("search", "Page", text, "search", hint="Part of an address or title")
    titles = query.titles
    listed = [{"url": row["url"], "title": titles.get(row["url"]), **row} for row in shown.iter_rows(named=True)]
    return Report(
        f"{counted(pages.height, 'page')} {'found' if text else 'had visitors'}. Choose one for its detail.",
        [table],
        controls=[Form([search, Field("sort", "Order by", order, "select", orders)], "Show")],
        data={"pages": listed, "total": pages.height},
    )


PAGE = DashboardPage(
    "pages",
    "Pages",
    "How is each page used?",
    answer,
    {"overlay": page_links.open_overlay, **curating.actions("pages")},
    ("url", "search", "sort", "towards"),
)
