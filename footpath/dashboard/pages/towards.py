"""What pages say of a goal: which one is chosen, the chance of reaching it, and a warning if no visit has."""

from functools import cached_property
from urllib.parse import unquote

import polars as pl

from footpath.dashboard.data.filters import goal_named
from footpath.dashboard.data.goal_query import LED_TO, Conversions, GoalQuery
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.selection import count
from footpath.dashboard.pages.lookalikes import likeliest
from recommender.analysis.chances import AbsorbingChain
from recommender.analysis.formats import share
from recommender.analysis.report import Field, Form
from recommender.analysis.tables import columns
from recommender.settings import Goal
from recommender.store.views.table import EARLIEST, LATEST

BY_LINK = LED_TO & pl.col("suggested").is_null()
CHANCE = ("chance", "low", "high")
CHANCE_COLUMNS = columns("share", "Chance", "Low", "High")
ASSOCIATION = "This is association, not cause: those who go this way may have meant to all along."


class Aim:
    """One of the site's goals, over the chosen visits."""

    def __init__(self, query: Query, name: str) -> None:
        self.name, self._query = name, query
        self.goal = GoalQuery(query.candidates(name), goal_named(query.goals, name))

    @cached_property
    def chain(self) -> AbsorbingChain:
        return self._query.cached(("chain", self.name), lambda: AbsorbingChain(self.goal.transitions()))

    def of_links(self, *where: pl.Expr) -> pl.DataFrame:
        """Return the `steps` and CHANCE of some links, each with its `previous` page, its id `link`, and its `url`."""
        by = "previous", "link"
        found = self.chain.of_arrivals(self.goal.transitions(BY_LINK, *where, by=by), *by)
        return found.with_columns(url=self._query.history.pages.gather(found["page"]))

    def conversions(self) -> Conversions:
        return self._query.cached(("conversions", self.name), self.goal.conversions)


def chosen_aim(query: Query) -> Aim | None:
    """Return the goal that `towards` names, or else one that is filtered by, or else the first."""
    filtered = (one.value for one in query.conditions if one.name == "goal" and one.value in query.goals)
    name = query.text("towards") or next(filtered, "") or next(iter(query.goals), "")
    return Aim(query, name) if name else None


def chooser(query: Query, aim: Aim | None, *hidden: Field) -> list[Form]:
    if aim is None or len(query.goals) < 2:
        return []
    return [Form([*hidden, Field("towards", "Goal", aim.name, "select", {name: name for name in query.goals})], "Show")]


def interval(low: float, high: float) -> str:
    return f"{share(low)} to {share(high)}"


def unmet_warning(query: Query, goal: Goal) -> str:
    """Warn of a goal that no stored visit has reached, with the likely reason. Otherwise return nothing."""
    hits = GoalQuery(query.select(EARLIEST, LATEST, ()), goal).hits
    if query.history.cached(("reached", goal), lambda: count(hits.head(1))):
        return ""
    if goal.event:
        return f"No stored visit has sent the event “{goal.event}”."
    pattern = goal.page or goal.link
    said = f"No stored visit has {'opened' if goal.page else 'taken a link to'} {unquote(pattern)}."
    return f"{said} {_advice(query, pattern)}".strip()


def _advice(query: Query, pattern: str) -> str:
    if not pattern.startswith(("/", "*")):
        return "For a page or a file of this site, give its path alone."
    if "#/" in pattern and not query.settings.hash_routes:
        return "None can, until the hash_routes setting is on."
    if lost := query.patterns.lost_parameters(pattern):
        return f"None can, since the parameter “{lost[0]}” is not stored. Leave it out, or add it to keep_parameters."
    return f"Did you mean {unquote(url)}?" if (url := likeliest(query, pattern.removesuffix("$"))) else ""
