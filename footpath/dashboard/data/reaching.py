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
_MOST_KEPT = 32


class GoalTest:
    """A goal, in the numbers of one history.

    A moment is twice a view's row as the view opens, and one more for what is done on it.
    """

    def __init__(self, history: History, goal: Goal) -> None:
        self._goal = goal
        self._key = goal, history.directory.version
        names, actions = history.names, history.names.actions
        self.pages = np.zeros(names.pages.height, bool)  # that reach it by being opened, or for a link by being led to
        self.actions = np.zeros(actions.height, bool)
        self._clicks: Ints = np.zeros(0, np.int64)
        self._clicked = self.actions.copy()
        if goal.page or goal.link.startswith(("/", "*")):
            self.pages = history.pages_matching(goal.page or goal.link)
        if goal.event:
            named = pl.col("name").str.to_lowercase() == event_name(goal.event).lower()
            self.actions = actions.select((pl.col("kind") == "events") & named).to_series().to_numpy()
        if goal.link:
            covered = names.matches.of(("link", goal.link), actions["name"], TargetPatterns([goal.link]))
            self.actions = covered & (actions["kind"] == "targets").to_numpy()
            # The catalog tells where a click led, for views that do not.
            links = history.directory.links_to(goal.link)
            links = names.pages.with_row_index("page").join(links, "url")
            links = actions.with_row_index("action").filter(kind="clicks").join(links, "name")
            self._clicks = _paired(links["page"].to_numpy(), links["action"].to_numpy())
            self._clicked[links["action"].to_numpy()] = True

    def moments(self, period: Period) -> Ints:
        """Return each moment at which the goal was reached, in order."""
        if (found := period.moments.get(self._key)) is None:
            if len(period.moments) >= _MOST_KEPT:
                period.moments.clear()
            found = period.moments[self._key] = self._find(period)
        return found

    def _find(self, period: Period) -> Ints:
        views, reached = period.views, np.zeros((period.views.height, 2), bool)
        if self.pages.any():
            reached[:, 0] = self.pages.take(views.array("page")) & views.array("step")
            if self._goal.link:
                reached[:, 0] &= (views["previous"].is_not_null() & ~views["back"]).to_numpy()
        if (wanted := self.actions | self._clicked).any():
            done = np.flatnonzero(wanted.take(period.actions.array("action")))
            row, action = period.actions.array("row")[done], period.actions.array("action")[done]
            by_catalog = np.isin(_paired(views.array("page")[row], action), self._clicks)
            reached[row[self.actions[action] | by_catalog], 1] = True
        return np.flatnonzero(reached).astype(np.int32)

    def first(self, period: Period, after: Ints | None = None) -> Ints:
        """Return for each visit the first moment of the goal, or NEVER. It must follow its moment in `after`."""
        moments = self.moments(period)
        visit = period.views.array("visit")[moments // 2]
        if after is not None:
            # The order of two things done on one view is not known, so either may be first.
            later = moments + moments % 2 > after[visit]
            moments, visit = moments[later], visit[later]
        first = np.full(period.visits.height, NEVER, np.int32)
        np.minimum.at(first, visit, moments)
        return first

    def visits(self, period: Period) -> Flags:
        return self.first(period) < NEVER

    def can_tell(self, period: Period) -> Flags:
        """Mark the visits that would show the goal. A log has no events or outbound links, nor do older views."""
        if self._goal.page or self.pages.any():
            return np.ones(period.visits.height, bool)
        told, tracked = (period.visits.array(name) for name in ("told", "tracked"))
        found: Flags = told | tracked if len(self._clicks) else told
        return found if found.all() else found | self.visits(period)


def _paired(page: Ints, action: Ints) -> Ints:
    return page.astype(np.int64) << 32 | action
