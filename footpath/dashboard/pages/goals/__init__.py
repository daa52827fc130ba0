"""The Goals page: how often each goal is reached, by whom, from which pages, and through which funnels."""

import polars as pl

from footpath.dashboard.data.goal_query import Conversions
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.traffic import breakdowns
from footpath.dashboard.pages import dimensions, towards
from footpath.dashboard.pages.dimensions import ENTRIES, PLACES, SOFTWARE, SOURCES
from footpath.dashboard.pages.goals import editing, funnels
from footpath.dashboard.pages.towards import ASSOCIATION, CHANCE, CHANCE_COLUMNS, Aim
from recommender.analysis.faults.evidence import MIN_VISITORS
from recommender.analysis.formats import counted, share
from recommender.analysis.report import Block, Field, Figure, Report, Tabs
from recommender.analysis.tables import Button, Cell, Column, Hyperlink, Table, columns

_BY = ((*SOURCES, ENTRIES), (*SOFTWARE, *PLACES))
_RANKED = 1000  # of the busiest pages
_COUNTS = [*columns("count", "Visitors", "Visits"), Column("Conversion", "share")]


def answer(query: Query) -> Report:
    notes = funnels.warnings(query, [*query.goals, *funnels.all_steps(query)])
    if (aim := towards.chosen_aim(query)) is None:
        finding = "No goal is set yet. A goal is counted over past visits too."
        return Report(finding, [editing.goal_form(), *funnels.blocks(query)], notes=notes)
    every = {name: towards.Aim(query, name).conversions() for name in query.goals}
    found = every[aim.name]
    blocks: list[Block] = [_goals(query, every)]
    if not found.of:
        finding = query.no_views().finding
    elif not found.is_known:
        finding = f"It is unknown whether these visits reached “{aim.name}”. Only the tracker can tell."
    else:
        finding = f"{found.visits:,} of {counted(found.of, 'visit')} reached “{aim.name}”: {share(found.rate or 0)}."
        blocks += [*_conversion_by(query, aim), _leading_pages(query, aim)] if found.visits else []
        if found.unknown:
            notes.append(
                f"{counted(found.unknown, 'visit')} could not show it, being imported or from before it was tracked."
            )
    if aim.goal.selection is not query.selection:
        notes.append("A goal's own figures leave out the filter on that goal.")
    figures = [Figure(column.label, value, column.kind) for column, value in zip(_COUNTS, _counts(found), strict=True)]
    return Report(
        finding,
        [*blocks, *funnels.blocks(query), editing.goal_form()],
        figures,
        notes,
        controls=towards.chooser(query, aim, Field("steps", value=query.text("steps"), kind="hidden")),
        data={"goal": aim.name},
    )


def _counts(found: Conversions) -> tuple[float | None, ...]:
    return (found.visitors, found.visits, found.rate) if found.is_known else (None,) * 3


def _goals(query: Query, every: dict[str, Conversions]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (
            Hyperlink(name, query.link("goals", towards=name)),
            editing.described(query, query.goals[name]),
            *_counts(found),
            "In the settings" if name in query.settings.goals else Button("Remove", "remove", {"goal": name}),
        )
        for name, found in every.items()
    ]
    return Table("Goals", [Column("Goal"), Column("Reached by", "prose"), *_COUNTS, Column("Undo")], rows, bars=3)


def _conversion_by(query: Query, aim: Aim) -> list[Tabs]:
    filters = [one.filter for group in _BY for one in group]
    counted_by = query.cached(
        ("conversion by", aim.name), lambda: breakdowns(aim.goal.selection, filters, aim.goal.converts)
    )
    labels = [*columns("count", "Visits", "Converted"), Column("Conversion", "share")]

    def table(dimension: dimensions.Dimension) -> Table:
        rows = dimensions.rows_of(dimension, counted_by[dimension.filter])
        rows = rows.select("value", "visits", "converted", rate=pl.col("converted") / pl.col("visits"))
        return dimensions.table(query, "goals", dimension, rows, labels, f"Conversion by {dimension.filter}")

    return [Tabs([table(dimension) for dimension in group]) for group in _BY]


def _leading_pages(query: Query, aim: Aim) -> Table:
    def rank() -> pl.DataFrame:
        chain = aim.chain
        busy = chain.moves.group_by("page").agg(pl.sum("steps")).filter(pl.col("steps") >= MIN_VISITORS)
        pages = chain.of_pages(busy.top_k(_RANKED, by=["steps", "page"])["page"].to_list())
        return pages.filter(pl.col("chance") < 1).sort("low", "page", descending=True)

    pages = query.cached(("leading pages", aim.name), rank)
    shown = query.leading(pages, 10)
    rows = [
        (Hyperlink(url, query.link("pages", url=url, towards=aim.name), query.titles.get(url, "")), *figures)
        for url, *figures in shown.select(query.history.pages.gather(shown["page"]), *CHANCE, "steps").rows()
    ]
    return Table(
        "Pages that lead to it",
        [Column("Page"), *CHANCE_COLUMNS, Column("Arrivals", "count")],
        rows,
        f"The chance that a visit goes on from each page to “{aim.name}”, with its 95% interval. {ASSOCIATION}",
        f"No page had {MIN_VISITORS} arrivals before the goal.",
        bars=1,
        total=pages.height,
    )


PAGE = DashboardPage(
    "goals", "Goals", "Does the site do what it is for?", answer, editing.ACTIONS, parameters=("towards", "steps")
)
