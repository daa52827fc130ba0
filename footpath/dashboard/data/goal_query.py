"""Finds and counts the visits that reach a goal. Nothing of a goal is stored with views, so it covers past ones too."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.selection import Selection, among, count, fetch, lookup
from recommender.analysis.chances import GOAL, LEFT
from recommender.dimensions.targets import TargetPatterns
from recommender.dimensions.texts import event_name
from recommender.settings import Goal

DECIMALS = 6  # of a sum of values, so that 0.1 and 0.2 make 0.3
LED_TO = pl.col("previous").is_not_null() & ~pl.col("back")  # marks the views that another page led to


class Conversions(NamedTuple):
    visitors: int
    visits: int
    of: int
    unknown: int  # visits that could not have shown the goal
    revenue: float | None = None  # None for a goal whose events carry no values

    @property
    def is_known(self) -> bool:
        return self.unknown < self.of

    @property
    def rate(self) -> float | None:
        return self.visits / self.of if self.is_known else None

    @property
    def revenue_per_visit(self) -> float | None:
        return self.revenue / self.of if self.revenue is not None and self.is_known else None


class GoalQuery:
    def __init__(self, selection: Selection, goal: Goal) -> None:
        self.selection, self._goal, history = selection, goal, selection.history
        # The pages that reach it by being opened or, for a link, by being led to.
        self.pages = history.pages.clear()
        if goal.page or goal.link.startswith(("/", "*")):
            self.pages = history.pages_matching(goal.page or goal.link)
        self.is_action = pl.lit(False)  # over the table of actions
        self._links = pl.DataFrame()
        if goal.event:
            wanted = event_name(goal.event).lower()
            self.is_action = _named(history, "events", lambda name: name.lower() == wanted)
        if goal.link:
            self.is_action = _named(history, "targets", TargetPatterns([goal.link]).__contains__)
            # The catalog tells where a click led, for views that do not.
            links = history.directory.links_to(goal.link).join(_names(history, "clicks").to_frame(), "name")
            self._links = links.join(history.pages.to_frame("page"), "page").cast(pl.Categorical)

    @property
    def hits(self) -> pl.LazyFrame:
        """Each time that the goal was reached, whatever the filters, with its `moment` in the visit.

        A moment is twice a view's row as the view opens, and one more for what is done on it.
        """
        views, _, actions, *_ = self.selection.tables
        columns, moment = pl.col("visit", "visitor", "steps", "holdout"), 2 * pl.col("row")
        opened = among("page", self.pages) & pl.col("step") & (LED_TO if self._goal.link else True)
        found = [views.filter(opened if len(self.pages) else False).select(columns, moment=moment)]
        if not self._goal.page:
            found.append(actions.filter(self.is_action).select(columns, moment=moment + 1))
        if self._links.height:
            clicks = actions.filter(among("name", self._links["name"]), kind="clicks")
            found.append(clicks.join(self._links.lazy(), ["page", "name"], "semi").select(columns, moment=moment + 1))
        return pl.concat(found)

    @cached_property
    def _step(self) -> pl.Expr:
        """The step at which a row's visit first reached the goal."""
        return lookup("visit", *self.hits.group_by("visit").agg(pl.min("steps")).collect())

    @property
    def converts(self) -> pl.Expr:
        """Marks the visits that reached the goal, in any table."""
        return self._step.is_not_null()

    @property
    def earnings(self) -> pl.LazyFrame | None:
        """The goal's events that have `revenue`, whatever the filters. None if no stored one has any."""
        if not self._goal.event:
            return None
        history, earns = self.selection.history, pl.col("revenue").is_not_null() & self.is_action
        has_values = history.cached(("earns", self._goal), lambda: count(history.tables().actions.filter(earns)))
        return self.selection.tables.actions.filter(earns) if has_values else None

    @cached_property
    def revenue(self) -> pl.Expr | None:
        """What a row's visit earned, or null."""
        if (earnings := self.earnings) is None:
            return None
        return lookup("visit", *earnings.group_by("visit").agg(pl.sum("revenue")).collect())

    def conversions(self) -> Conversions:
        # A log has no events or outbound links, nor do older views.
        would_show = pl.col("actions_known") | (pl.col("tracked") & bool(self._links.height))
        is_known = pl.col("converted") | would_show | bool(self._goal.page or len(self.pages))
        counts = self.selection.visits.with_columns(converted=self.converts).select(
            visitors=pl.col("visitor").filter("converted").n_unique(),
            visits=pl.sum("converted"),
            of=pl.len(),
            unknown=(~is_known).sum(),
            revenue=pl.lit(None) if self.revenue is None else self.revenue.sum().round(DECIMALS),
        )
        return Conversions(*counts.collect().row(0))

    def steps(self, *where: pl.Expr) -> pl.LazyFrame:
        """Return the steps of whole visits up to the goal. `converts` is of the visit, and the last has no `next`."""
        step, goal = pl.col("steps"), pl.col("goal_step")
        steps = self.selection.tables.views.filter("step", self.selection.is_chosen, *where)
        steps = steps.with_columns(goal_step=self._step).remove(step > goal)
        return steps.with_columns(converts=goal.is_not_null(), next=pl.when(step.ne_missing(goal)).then("next"))

    def passed_through(self) -> pl.DataFrame:
        """Count the `converted` visits that opened each `page` on their way. Pages are numbered as in `transitions`."""
        pages = self.steps(self.converts).group_by(self.selection.number("page"))
        return pages.agg(converted=pl.n_unique("visit")).collect()

    def transitions(self, *where: pl.Expr, by: Sequence[str] = ()) -> pl.DataFrame:
        """Count the `steps` from each `page` to each `next`, which are numbered as the Markov chain takes them."""
        number, end = self.selection.number, pl.when("converts").then(GOAL).otherwise(LEFT)
        return fetch(self.steps(*where).group_by(*by, number("page"), number("next").fill_null(end)).len("steps"))


def funnel(steps: Sequence[GoalQuery]) -> list[int | None]:
    """Count the visits that took each step after those before it. From a step that no visit can show, it is None."""
    counts: list[int | None] = []
    moment, is_next = pl.col("moment"), among("visit", steps[0].selection.visits.select("visit").collect()["visit"])
    for step in steps:
        reached = step.hits.filter(is_next).group_by("visit").agg(moment.min()).collect()
        if not (reached.height or step.conversions().is_known):
            break
        counts.append(reached.height)
        # The order of two things done on one view is not known, so either may be first.
        is_next = moment + moment % 2 > lookup("visit", *reached)
    return counts + [None] * (len(steps) - len(counts))


def _names(history: History, kind: str) -> pl.Series:
    names = history.tables().actions.filter(kind=kind).select("name").unique()
    return history.cached(("names", kind), lambda: fetch(names)["name"])


def _named(history: History, kind: str, is_wanted: Callable[[str], bool]) -> pl.Expr:
    wanted = pl.Series(filter(is_wanted, _names(history, kind)), dtype=pl.String)
    return (pl.col("kind") == kind) & among("name", wanted)
