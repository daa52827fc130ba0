"""The values that occur for a filter, which its form fetches and offers. It is not in the menu."""

from dataclasses import replace

import polars as pl

from footpath.dashboard.data.filters import ANY, FILTERS, Filter
from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.selection import fetch
from recommender.analysis.formats import counted
from recommender.analysis.report import Report
from recommender.analysis.tables import Column, Table, columns

_SHOWN = 100


def answer(query: Query) -> Report:
    one = FILTERS[query.choice("of", FILTERS)]
    # Without its own filter, or it would offer only what is chosen already.
    query = replace(query, parameters={**query.parameters, one.name: ""})
    found = query.cached(("choices", one.name), lambda: _commonest(query, one))
    rows = [
        (value, query.title(value) if one.is_page else one.shown(value), visits)
        for value, visits in query.leading(found, _SHOWN).rows()
    ]
    table = Table("Choices", [*columns("text", "Value", "Name"), Column("Visits", "count")], rows, total=found.height)
    return Report(f"{one.label} has {counted(found.height, 'value')} in these dates.", [table])


def _commonest(query: Query, one: Filter) -> pl.DataFrame:
    selection = query.selection
    if one.name == "goal":
        reached = [(name, GoalQuery(selection, goal).conversions().visits) for name, goal in query.goals.items()]
        found = pl.DataFrame(reached, {"value": pl.String, "visits": pl.Int64}, orient="row")
    else:
        rows = getattr(selection, one.table).select("visit", value=one.value).drop_nulls()
        visits = pl.len() if one.is_single else pl.n_unique("visit")
        found = fetch(rows.group_by("value").agg(visits=visits))
        if one.name == "suggested" and found.height:
            found = pl.concat([fetch(rows.select(value=pl.lit(ANY), visits=visits)), found])
    return found.sort("visits", "value", descending=[True, False])


PAGE = DashboardPage("choices", "Choices", "Which values does a filter have?", answer, parameters=("of",))
