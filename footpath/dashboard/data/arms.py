"""Counts the holdout's groups. A visitor stays in the experiment and the group of their first view in one."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.selection import Selection, lookup
from recommender.analysis.lift import READ_MS, Arm
from recommender.settings import Goal
from recommender.trails import changes

_ARM = ("holdout", "held_out")


def arms(selection: Selection, goals: Mapping[str, Goal]) -> tuple[list[Arm], dict[str, list[Arm]]]:
    """Return the groups with those who read on, and with those who reached each goal.

    `selection` covers all of time. Its filters choose visitors by their first visit in an experiment.
    """
    views, visitor, page = selection.tables.views, pl.col("visitor"), pl.col("page")
    entries = views.filter(changes("visit") | changes("holdout")).select("visit", visitor, page, *_ARM).drop_nulls()
    # Each visit takes the group and the page of its visitor's first entry.
    firsts = pl.when(changes("visitor")).then(pl.col("page", *_ARM, "passes")).forward_fill()
    visits = entries.with_columns(passes=selection.passes).collect().sort("visitor", maintain_order=True)
    visits = visits.with_columns(firsts).filter("passes")
    first = {name: lookup("visit", visits["visit"], visits[name]) for name in ("page", *_ARM)}
    people = visits.filter(changes("visitor")).group_by(_ARM).len()
    sizes = sorted(((share, held_out), size) for share, held_out, size in people.rows())
    del visits

    def distinct(rows: pl.LazyFrame, value: pl.Expr) -> dict[tuple[float, bool], int]:
        arms = rows.filter(pl.col("holdout") == first["holdout"]).group_by("holdout", held_out=first["held_out"])
        return {(share, held_out): found for share, held_out, found in arms.agg(value.n_unique()).collect().rows()}

    pages = Counter[tuple[float, bool]]()
    for half in (0, 1):  # of the visitors, for half the memory
        pages.update(distinct(views.filter(visitor % 2 == half), visitor.hash() ^ page.to_physical()))

    def groups(successes: pl.LazyFrame) -> list[Arm]:
        found = distinct(successes, visitor)
        return [Arm(*arm, size, found.get(arm, 0), pages[arm] / size) for arm, size in sizes]

    read_on = views.filter(pl.col("active_ms") >= READ_MS, page != first["page"])
    return groups(read_on), {name: groups(GoalQuery(selection, goal).hits) for name, goal in goals.items()}
