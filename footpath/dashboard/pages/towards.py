"""The goal that a page is about, and how the chance of reaching it is shown."""

from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.filters import goal_named
from footpath.dashboard.data.goal_query import LED_TO, Conversions, GoalQuery
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.result import Field, Form
from recommender.analysis.chances import AbsorbingChain
from recommender.analysis.formats import share
from recommender.analysis.report import columns

BY_LINK = LED_TO & pl.col("suggested").is_null()
CHANCE = ("chance", "low", "high")
CHANCE_COLUMNS = columns("share", "Chance", "Low", "High")
ASSOCIATION = "This is association, not cause: those who go this way may have meant to all along."


class Aim(NamedTuple):
    name: str
    goal: GoalQuery

    def chain(self, query: Query) -> AbsorbingChain:
        return query.cached(("chain", self.name), lambda: AbsorbingChain(self.goal.transitions()))

    def of_links(self, query: Query, *where: pl.Expr) -> pl.DataFrame:
        """Return the `steps` and CHANCE of some links, each with its `previous` page, its id `link`, and its `url`."""
        by = "previous", "link"
        steps = self.goal.transitions(BY_LINK, *where, by=by)
        found = self.chain(query).of_arrivals(steps, *by)
        return found.with_columns(url=query.history.pages.gather(found["page"]))

    def conversions(self, query: Query) -> Conversions:
        return query.cached(("conversions", self.name), self.goal.conversions)


def aim_at(query: Query, name: str) -> Aim:
    return Aim(name, GoalQuery(query.candidates(name), goal_named(query.goals, name)))


def chosen_aim(query: Query) -> Aim | None:
    """Return the goal that `towards` names, or else one that is filtered by, or else the first."""
    filtered = (one.value for one in query.conditions if one.name == "goal" and one.value in query.goals)
    name = query.text("towards") or next(filtered, "") or next(iter(query.goals), "")
    return aim_at(query, name) if name else None


def chooser(query: Query, aim: Aim | None, *hidden: Field) -> list[Form]:
    if aim is None or len(query.goals) < 2:
        return []
    return [Form([*hidden, Field("towards", "Goal", aim.name, "select", {name: name for name in query.goals})], "Show")]


def interval(low: float, high: float) -> str:
    return f"{share(low)} to {share(high)}"
