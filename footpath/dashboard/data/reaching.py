"""Finds where in its visits a goal was reached. Nothing of a goal is stored with views, so it covers past ones too."""

import numpy as np
import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.period import Period
from recommender.arrays import Flags, Ints
from recommender.dimensions.events import event_name
from recommender.dimensions.targets import TargetPatterns
from recommender.settings import Goal

NEVER = np.iinfo(np.int32).max


class GoalTest:
    """A goal, in the numbers of one history.

    A moment is twice a view's row as the view opens, and one more for what is done on it.
    """

    def __init__(self, history: History, goal: Goal) -> None:
        self._goal = goal
        names, actions = history.names, history.names.actions
        self.pages = np.zeros(names.pages.height, bool)  # that reach it by being opened, or for a link by being led to
        self._actions = np.zeros(actions.height, bool)
        self._clicks: Ints = np.zeros(0, np.int64)
        if goal.page or goal.link.startswith(("/", "*")):
            self.pages = history.pages_matching(goal.page or goal.link)
        if goal.event:
            named = pl.col("name").str.to_lowercase() == event_name(goal.event).lower()
            self._actions = actions.select((pl.col("kind") == "events") & named).to_series().to_numpy()
        if goal.link:
            covered = names.matches.of(("link", goal.link), actions["name"], TargetPatterns([goal.link]))
            self._actions = covered & (actions["kind"] == "targets").to_numpy()
            # The catalog tells where a click led, for views that do not.
            links = history.directory.links_to(goal.link)
            links = names.pages.with_row_index("page").join(links, "url")
            links = actions.with_row_index("action").filter(kind="clicks").join(links, "name")
            self._clicks = _paired(links["page"].to_numpy(), links["action"].to_numpy())

    def moments(self, period: Period) -> Ints:
        """Return each moment at which the goal was reached, in order."""
        found, views = [], period.views
        if self.pages.any():
            opened = self.pages[views["page"].to_numpy()] & views["step"].to_numpy()
            if self._goal.link:
                opened &= (views["previous"].is_not_null() & ~views["back"]).to_numpy()
            found.append(2 * np.flatnonzero(opened))
        if self._actions.any() or len(self._clicks):
            row, action = period.actions["row"].to_numpy(), period.actions["action"].to_numpy()
            done = self._actions[action]
            if len(self._clicks):
                clicks = pl.Series(_paired(views["page"].to_numpy()[row], action))
                done |= clicks.is_in(pl.Series(self._clicks).implode()).to_numpy()
            found.append(2 * row[done].astype(np.int64) + 1)
        return np.unique(np.concatenate([np.zeros(0, np.int64), *found]))

    def first(self, period: Period, after: Ints | None = None) -> Ints:
        """Return for each visit the first moment of the goal, or NEVER. It must follow its moment in `after`."""
        moments = self.moments(period)
        visit = period.views["visit"].to_numpy()[moments // 2]
        if after is not None:
            # The order of two things done on one view is not known, so either may be first.
            later = moments + moments % 2 > after[visit]
            moments, visit = moments[later], visit[later]
        first = np.full(period.visits.height, NEVER, np.int32)
        np.minimum.at(first, visit, moments.astype(np.int32))
        return first

    def visits(self, period: Period) -> Flags:
        return self.first(period) < NEVER

    def can_tell(self, period: Period) -> Flags:
        """Mark the visits that would show the goal. A log has no events or outbound links, nor do older views."""
        if self._goal.page or self.pages.any():
            return np.ones(period.visits.height, bool)
        told, tracked = (period.visits[name].fill_null(False).to_numpy() for name in ("told", "tracked"))
        return (told | tracked if len(self._clicks) else told) | self.visits(period)


def _paired(page: Ints, action: Ints) -> Ints:
    return page.astype(np.int64) << 32 | action
