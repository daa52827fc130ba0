"""Finds where in its visits a goal was reached. Nothing of a goal is stored with views, so it covers past ones too."""

from collections.abc import Callable

import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.partition import Tables
from footpath.dashboard.data.selection import fetch
from recommender.dimensions.events import event_name
from recommender.dimensions.targets import TargetPatterns
from recommender.settings import Goal

_HIT = ("visit", "visitor", "steps", "holdout")


class GoalQuery:
    def __init__(self, history: History, goal: Goal) -> None:
        self._goal = goal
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
            links = history.directory.links_to(goal.link)
            self._links = links.join(_names(history, "clicks").to_frame(), "name").filter(
                pl.col("page").is_in(history.pages.implode())
            )

    def hits(self, tables: Tables[pl.LazyFrame]) -> pl.LazyFrame:
        """Return each time that the goal was reached: _HIT, and its `moment` in the visit.

        A moment is twice a view's row as the view opens, and one more for what is done on it.
        """
        opened = pl.col("page").is_in(self.pages.implode()) & pl.col("step")
        if self._goal.link:
            opened &= pl.col("previous").is_not_null() & ~pl.col("back")
        moment = 2 * pl.col("row")
        found = [tables.views.filter(opened if len(self.pages) else False).select(*_HIT, moment=moment)]
        if not self._goal.page:
            found.append(tables.actions.filter(self.is_action).select(*_HIT, moment=moment + 1))
        if self._links.height:
            links = self._links.lazy().cast(pl.Categorical)
            clicks = tables.actions.filter(kind="clicks").join(links, ["page", "name"], "semi")
            found.append(clicks.select(*_HIT, moment=moment + 1))
        return pl.concat(found)

    def marked(self, visits: pl.LazyFrame, tables: Tables[pl.LazyFrame]) -> pl.LazyFrame:
        """Add `converted` to visits, and `is_known`: a log has no events or outbound links, nor do older views."""
        reached = self.hits(tables).select("visit").unique().with_columns(converted=True)
        visits = visits.join(reached, "visit", "left").with_columns(pl.col("converted").fill_null(False))
        would_show = pl.col("actions_known") | (pl.col("tracked") & bool(self._links.height))
        return visits.with_columns(is_known=pl.col("converted") | would_show | bool(self._goal.page or len(self.pages)))


def _names(history: History, kind: str) -> pl.Series:
    names = history.tables().actions.filter(kind=kind).select("name").unique()
    return history.cached(("names", kind), lambda: fetch(names)["name"])


def _named(history: History, kind: str, is_wanted: Callable[[str], bool]) -> pl.Expr:
    return (pl.col("kind") == kind) & pl.col("name").is_in(list(filter(is_wanted, _names(history, kind))))
