"""The Goals page: how often each goal is reached, by whom, from which pages, and through which funnels."""

import polars as pl

from footpath.dashboard.data.goal_query import DECIMALS, Conversions
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.traffic import breakdowns
from footpath.dashboard.pages import dimensions, towards
from footpath.dashboard.pages.dimensions import ENTRIES, PLACES, SOFTWARE, SOURCES
from footpath.dashboard.pages.goals import editing, funnels, leading
from footpath.dashboard.pages.towards import Aim
from recommender.analysis.formats import counted, share, written
from recommender.analysis.report import Block, Field, Figure, Report, Tabs
from recommender.analysis.tables import Button, Cell, Column, Hyperlink, Table, columns

_BY = ((*SOURCES, ENTRIES), (*SOFTWARE, *PLACES))
_COUNTS = [*columns("count", "Visitors", "Visits"), Column("Conversion", "share")]
_REVENUE = columns("number", "Revenue", "Revenue per visit")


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
        finding += f" They earned {written(found.revenue, 'number')}." if found.revenue else ""
        blocks += [*_conversion_by(query, aim), leading.table(query, aim)] if found.visits else []
        if found.unknown:
            notes.append(
                f"{counted(found.unknown, 'visit')} could not show it, being imported or from before it was tracked."
            )
    if aim.goal.selection is not query.selection:
        notes.append("A goal's own figures leave out the filter on that goal.")
    labels = _columns(found)
    figures = [Figure(label.label, value, label.kind) for label, value in zip(labels, _counts(found), strict=False)]
    return Report(
        finding,
        [*blocks, *funnels.blocks(query), editing.goal_form()],
        figures,
        notes,
        controls=towards.chooser(query, aim, Field("steps", value=query.text("steps"), kind="hidden")),
        data={"goal": aim.name},
    )


def _columns(*goals: Conversions) -> list[Column]:
    return _COUNTS + _REVENUE if any(found.revenue is not None for found in goals) else _COUNTS


def _counts(found: Conversions) -> tuple[float | None, ...]:
    counts = found.visitors, found.visits, found.rate, found.revenue, found.revenue_per_visit
    return counts if found.is_known else (None,) * len(counts)


def _goals(query: Query, every: dict[str, Conversions]) -> Table:
    # Revenue per visit would push the buttons out of sight.
    labels = [label._replace(is_drawn=label != _REVENUE[-1]) for label in _columns(*every.values())]
    rows: list[tuple[Cell, ...]] = [
        (
            Hyperlink(name, query.link("goals", towards=name)),
            editing.described(query, query.goals[name]),
            *_counts(found)[: len(labels)],
            "In the settings" if name in query.settings.goals else Button("Remove", "remove", {"goal": name}),
        )
        for name, found in every.items()
    ]
    return Table("Goals", [Column("Goal"), Column("Reached by", "prose"), *labels, Column("Undo")], rows, bars=3)


def _conversion_by(query: Query, aim: Aim) -> list[Tabs]:
    filters = [one.filter for group in _BY for one in group]
    counted_by = query.cached(
        ("conversion by", aim.name),
        lambda: breakdowns(aim.goal.selection, filters, aim.goal.converts, aim.goal.revenue),
    )
    labels = [*columns("count", "Visits", "Converted"), Column("Conversion", "share")]
    figures = {"rate": pl.col("converted") / pl.col("visits")}
    if earns := "revenue" in counted_by[filters[0]].columns:
        labels, revenue = labels + _REVENUE, pl.col("revenue").round(DECIMALS)
        figures |= {"revenue": revenue, "per_visit": revenue / pl.col("visits")}

    def table(dimension: dimensions.Dimension) -> Table:
        rows = dimensions.rows_of(dimension, counted_by[dimension.filter])
        rows = rows.select("value", "visits", "converted", **figures)
        return dimensions.table(query, "goals", dimension, rows, labels, f"Conversion by {dimension.filter}")

    return [Tabs([table(dimension) for dimension in group], half=not earns) for group in _BY]


PAGE = DashboardPage(
    "goals", "Goals", "Does the site do what it is for?", answer, editing.ACTIONS, parameters=("towards", "steps")
)
