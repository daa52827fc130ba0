"""Counts the holdout's groups. A visitor stays in the experiment and the group of their first view in one."""

from collections.abc import Mapping

import polars as pl

from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.selection import Selection
from recommender.analysis.lift import READ_MS, Arm

_ARM, _IN_EXPERIMENT = ("holdout", "held_out"), ("visitor", "holdout")


def arms(selection: Selection, goals: Mapping[str, GoalQuery]) -> tuple[list[Arm], dict[str, list[Arm]]]:
    """Return the groups with those who read on, and with those who reached each goal.

    `selection` covers all of time. Its filters choose visitors by their first visit in an experiment.
    """
    views = selection.tables.views.filter(pl.col("holdout").is_not_null())
    firsts = views.group_by("visitor").agg(pl.first("visit", *_ARM), first_page=pl.first("page"))
    people = selection.filtered(firsts).drop("visit").collect().lazy()
    seen = views.drop("held_out").join(people, _IN_EXPERIMENT)
    pages = seen.group_by(_ARM).agg(pages=pl.struct("visitor", "page").n_unique())
    sizes = people.group_by(_ARM).len().join(pages, _ARM).collect().lazy()

    def groups(successes: pl.LazyFrame) -> list[Arm]:
        counted = people.join(successes, _IN_EXPERIMENT, "semi").group_by(_ARM).len("successes")
        rows = sizes.join(counted, _ARM, "left").fill_null(0).sort(_ARM)
        return [
            Arm(*row)
            for row in rows.select(*_ARM, "len", "successes", pl.col("pages") / pl.col("len")).collect().rows()
        ]

    read_on = seen.filter(pl.col("active_ms") >= READ_MS, pl.col("page") != pl.col("first_page"))
    return groups(read_on), {name: groups(goal.hits(selection.tables)) for name, goal in goals.items()}
