from footpath.dashboard.query import DashboardPage, Query
from footpath.dashboard.result import Column, Figure, Result, Table


def answer(query: Query) -> Result:
    if query.views.is_empty():
        return query.no_views()
    top = query.views["url"].value_counts(sort=True).head(10)
    rows = [(query.page(url), views) for url, views in top.rows()]
    table = Table("Top pages", [Column("Page"), Column("Views", "count")], rows, bars=1)
    return Result(f"There were {query.views.height:,} views.", [table], [Figure("Views", query.views.height)])


PAGE = DashboardPage("overview", "Overview", "How much is the site used, and what for?", answer)
