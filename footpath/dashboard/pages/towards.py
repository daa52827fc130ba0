"""The goal that a page is about, and how the chance of reaching it is shown."""

from typing import NamedTuple

from footpath.dashboard.data import conversions
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.reaching import GoalTest
from footpath.dashboard.data.result import Field, Form
from footpath.dashboard.data.selection import Selection
from recommender.analysis.chances import AbsorbingChain
from recommender.analysis.formats import share
from recommender.analysis.report import columns
from recommender.errors import FootpathError

CHANCE = ("chance", "low", "high")
CHANCE_COLUMNS = columns("share", "Chance", "Low", "High")
ASSOCIATION = "This is association, not cause: those who go this way may have meant to all along."


class Aim(NamedTuple):
    name: str
    goal: GoalTest
    selection: Selection

    def chain(self, query: Query) -> AbsorbingChain:
        return query.kept(("chain", self.name), lambda: conversions.chain(self.selection, self.goal))

    def conversions(self, query: Query) -> conversions.Conversions:
        return query.kept(("conversions", self.name), lambda: conversions.conversions(self.selection, self.goal))


def aim_at(query: Query, name: str) -> Aim:
    return Aim(name, GoalTest(query.history, query.goals[name]), query.candidates(name))


def chosen_aim(query: Query) -> Aim | None:
    """Return the goal that `towards` names, or else one that is filtered by, or else the first."""
    if (name := query.text("towards")) and name not in query.goals:
        raise FootpathError(f"There is no goal {name!r}. The goals are: {', '.join(query.goals) or 'none yet'}.")
    filtered = (one.value for one in query.conditions if one.name == "goal" and one.value in query.goals)
    name = name or next(filtered, "") or next(iter(query.goals), "")
    return aim_at(query, name) if name else None


def chooser(query: Query, aim: Aim | None, *hidden: Field) -> list[Form]:
    if aim is None or len(query.goals) < 2:
        return []
    return [Form([*hidden, Field("towards", "Goal", aim.name, "select", {name: name for name in query.goals})], "Show")]


def interval(low: float, high: float) -> str:
    return f"{share(low)} to {share(high)}"
