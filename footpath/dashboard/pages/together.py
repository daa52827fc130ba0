"""The Overview of a shared proxy. It has no dates or filters, since a narrow choice would single someone out."""

import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from recommender.analysis.report import Report
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.learner.fitting import COLUMNS, MAX_VIEWS
from recommender.learner.pooling import MIN_READERS, common
from recommender.store.views.table import LATEST
from recommender.trails import Trails

_SHOWN = 25
_NOTHING = f"None has had {MIN_READERS} people yet."


def answer(query: Query) -> Report:
    history = query.history

    def count() -> list[list[tuple[Hyperlink | int, ...]]]:
        reader = history.reader
        trails = Trails.of(reader.between(reader.start_of_newest(MAX_VIEWS), LATEST, COLUMNS), query.catalog)
        rows, urls = common(trails), trails.pages.urls
        counts = (
            rows.drop_nulls(by)
            .group_by(by)
            .agg(pl.n_unique("person"))
            .sort(by)
            .sort("person", descending=True, maintain_order=True)
            for by in (["page"], ["previous", "page"])
        )
        return [
            [
                (*(Hyperlink(urls[page], title=query.titles.get(urls[page], "")) for page in pages), n)
                for *pages, n in rows
            ]
            for rows in map(pl.DataFrame.iter_rows, counts)
        ]

    pages, steps = history.cached("together", count)
    people = Column("People", "count")
    return Report(
        f"This proxy is shared, so the dashboard shows only what at least {MIN_READERS} people have in common.",
        [
            Table("Pages", [Column("Page"), people], pages, empty=_NOTHING, shown=_SHOWN, bars=1),
            Table("Steps", [Column("From"), Column("To"), people], steps, empty=_NOTHING, shown=_SHOWN),
        ],
    )


PAGE = DashboardPage("overview", "Overview", "What do several people read?", answer, dated=False)
