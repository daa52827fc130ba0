"""Counts the holdout's groups. A visitor stays in the experiment and the group of their first view in one."""

from collections import Counter
from collections.abc import Iterator, Mapping

import polars as pl

from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.selection import Selection, lookup
from recommender.analysis.lift import Arm
from recommender.settings import Goal
from recommender.trails import changes
from recommender.view import READ_MS

_ARM = ("holdout", "held_out")
_SIZE, _PAGES, _READ_ON, _BUYERS, _REVENUE, _SQUARES = range(6)  # the last three are paired with a goal's name
type _Key = tuple[object, tuple[float, bool]]  # a measure and a group
type _ByGoal = dict[str, list[Arm]]


def arms(selection: Selection, goals: Mapping[str, Goal]) -> tuple[list[Arm], _ByGoal, _ByGoal]:
    """Return the groups with those who read on, with those who reached each goal, and with each goal's revenue.

    `selection` covers all of time. Its filters choose visitors by their first visit in an experiment.
    """
    queries = {name: GoalQuery(selection, goal) for name, goal in goals.items()}
    hits = {name: goal.hits for name, goal in queries.items()}
    earnings = {name: rows for name, goal in queries.items() if (rows := goal.earnings) is not None}
    sums = Counter[_Key]()
    for half in (0, 1):  # of the visitors, for half the memory
        sums.update(dict(_counted(selection, pl.col("visitor") % 2 == half, hits, earnings)))
    sizes = sorted((arm, size) for (measure, arm), size in sums.items() if measure == _SIZE)

    def groups(measure: object, *amounts: object) -> list[Arm]:
        return [
            Arm(*arm, size, sums[measure, arm], sums[_PAGES, arm] / size, *(sums[amount, arm] for amount in amounts))
            for arm, size in sizes
        ]

    earned = {name: groups((_BUYERS, name), (_REVENUE, name), (_SQUARES, name)) for name in earnings}
    return groups(_READ_ON), {name: groups(name) for name in goals}, earned


def _counted(
    selection: Selection, chosen: pl.Expr, hits: Mapping[str, pl.LazyFrame], earnings: Mapping[str, pl.LazyFrame]
) -> Iterator[tuple[_Key, float]]:
    views, visitor, page = selection.tables.views.filter(chosen), pl.col("visitor"), pl.col("page")
    entries = views.filter(changes("visit") | changes("holdout")).select("visit", visitor, page, *_ARM).drop_nulls()
    # Each visit takes the group and the page of its visitor's first entry.
    firsts = pl.when(changes("visitor")).then(pl.col("page", *_ARM, "passes")).forward_fill()
    entries = entries.with_columns(passes=selection.passes).sort("visitor", maintain_order=True)
    visits = entries.with_columns(firsts).filter("passes").collect()
    first = {name: lookup("visit", visits["visit"], visits[name]) for name in ("page", *_ARM)}
    read_on = views.filter(pl.col("active_ms") >= READ_MS, page != first["page"])
    for measure, rows in [(_SIZE, visits.lazy()), (_PAGES, views), (_READ_ON, read_on), *hits.items()]:
        value = visitor.hash() ^ page.to_physical() if measure == _PAGES else visitor
        groups = rows.filter(pl.col("holdout") == first["holdout"]).group_by("holdout", held_out=first["held_out"])
        for share, held_out, found in groups.agg(value.n_unique()).collect().rows():
            yield (measure, (share, held_out)), found
    for name, rows in earnings.items():
        buyers = rows.filter(pl.col("holdout") == first["holdout"]).group_by(
            visitor, "holdout", held_out=first["held_out"]
        )
        spent = buyers.agg(pl.sum("revenue")).group_by(_ARM)
        totals = spent.agg(pl.len(), pl.sum("revenue"), squares=pl.col("revenue").pow(2).sum())
        for share, held_out, *amounts in totals.collect().rows():
            for measure, amount in zip((_BUYERS, _REVENUE, _SQUARES), amounts, strict=True):
                yield ((measure, name), (share, held_out)), amount
