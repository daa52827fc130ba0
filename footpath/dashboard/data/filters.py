"""The filters, each a query parameter that chooses visits. To add one, add an entry to FILTERS.

A value that begins with `!` is negated. A parameter may repeat, and its values are then held as the lines of one text.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from footpath.dashboard.data.history import History
from footpath.dashboard.data.period import Period
from footpath.dashboard.data.reaching import GoalTest
from recommender.arrays import Flags
from recommender.errors import FootpathError
from recommender.settings import Goal
from recommender.urls import UrlRules, clean

UNKNOWN, NONE = "Unknown", "None"
_MOST = 20


class Filter(NamedTuple):
    name: str
    label: str
    value: pl.Expr  # over the table of `Legend` that `of` points into
    # A visit has one of each of the first three, and any number of the others.
    of: Literal["traits", "entry", "exit", "page", "action", "goal"] = "traits"
    otherwise: tuple[pl.Expr, ...] = ()  # tried in turn when no row has the value

    @property
    def is_settled_on_arrival(self) -> bool:
        return self.of in ("traits", "entry")

    def values(self, history: History) -> pl.Series:
        """Return the value that each number stands for. It is null where the filter does not apply."""
        return self._table(history).select(self.value).to_series()

    def matching(self, history: History, text: str) -> Flags:
        table = self._table(history)
        for value in (self.value, *self.otherwise):
            if (found := table.select(value.str.to_lowercase() == text.lower()).to_series().fill_null(False)).any():
                break
        return found.to_numpy()

    def _table(self, history: History) -> pl.DataFrame:
        return {"traits": history.names.traits, "action": history.names.actions}.get(self.of, history.names.pages)


def _trait(name: str) -> pl.Expr:
    return pl.col(name).replace("", NONE).fill_null(UNKNOWN)


def _action(kind: str) -> pl.Expr:
    return pl.when(pl.col("kind") == kind).then("name")


NO_REFERRER = "Direct or unknown"
_HOST = pl.col("referrer")
FILTERS = {
    one.name: one
    for one in (
        Filter("channel", "Channel", pl.col("channel")),
        Filter("source", "Source", pl.col("source")),
        Filter(
            "referrer",
            "Referrer",
            _HOST.fill_null(NO_REFERRER),
            otherwise=(_HOST.str.strip_prefix("www."), "www." + _HOST, pl.col("source")),
        ),
        Filter("campaign", "Campaign", _trait("campaign")),
        Filter("utm_source", "UTM source", _trait("utm_source")),
        Filter("utm_medium", "UTM medium", _trait("utm_medium")),
        Filter("device", "Device", _trait("device")),
        Filter("browser", "Browser", _trait("browser")),
        Filter("os", "System", _trait("os")),
        Filter("language", "Language", _trait("language")),
        Filter("country", "Country", _trait("country")),
        Filter("entry", "Entry page", pl.col("url"), "entry"),
        Filter("exit", "Exit page", pl.col("url"), "exit"),
        Filter("visited", "Visited", pl.col("url"), "page"),
        Filter("took", "Link or download", _action("targets"), "action"),
        Filter("event", "Event", _action("events"), "action"),
        Filter("searched", "Search", _action("search"), "action"),
        Filter("goal", "Goal", pl.lit(None), "goal"),
    )
}


class Condition(NamedTuple):
    name: str
    value: str
    negated: bool = False

    @property
    def filter(self) -> Filter:
        return FILTERS[self.name]

    @property
    def written(self) -> str:
        """The value as a parameter holds it. A backslash keeps a first `!` from negating."""
        return "!" * self.negated + "\\" * self.value.startswith(("!", "\\")) + self.value

    def __str__(self) -> str:
        return f"{self.filter.label} is {'not ' * self.negated}{self.value}"


def conditions_in(parameters: Mapping[str, str]) -> tuple[Condition, ...]:
    found = dict.fromkeys(
        Condition(name, text.removeprefix("!").strip().removeprefix("\\"), text.startswith("!"))
        for name in FILTERS
        for text in map(str.strip, parameters.get(name, "").split("\n"))
        if text
    )
    if len(found) > _MOST:
        raise FootpathError(f"Use at most {_MOST} filters at once.")
    return tuple(found)


def as_parameters(conditions: tuple[Condition, ...]) -> dict[str, str]:
    """Return each filter's parameter, which is empty where it is not used."""
    return {name: "\n".join(one.written for one in conditions if one.name == name) for name in FILTERS}


class VisitTest:
    """Conditions, in the numbers of one history. All must hold, but for several values of what a visit has one of."""

    def __init__(
        self, history: History, conditions: tuple[Condition, ...], goals: Mapping[str, Goal], rules: UrlRules
    ) -> None:
        self._tests = [(one, _test(history, one, goals, rules)) for one in conditions]

    def visits(self, period: Period) -> Flags:
        groups: dict[object, Flags] = {}
        for condition, test in self._tests:
            either = not condition.negated and condition.filter.of in ("traits", "entry", "exit")
            key, found = condition.name if either else condition, _meets(period, condition.filter, test)
            groups[key] = groups.get(key, False) | (found ^ condition.negated)
        chosen: Flags = np.logical_and.reduce([np.ones(period.visits.height, bool), *groups.values()])
        return chosen


def _test(history: History, condition: Condition, goals: Mapping[str, Goal], rules: UrlRules) -> Flags | GoalTest:
    name, text, _ = condition
    if condition.filter.of == "goal":
        if text not in goals:
            raise FootpathError(f"There is no goal {text!r}. The goals are: {', '.join(goals) or 'none yet'}.")
        return GoalTest(history, goals[text])
    if condition.filter.of in ("traits", "action"):
        return condition.filter.matching(history, text)
    page = history.page(text)
    if page is None and text.startswith(("/", "*")) and ("*" in text or text.endswith("$")):
        return history.pages_matching(text)
    if page is None:
        if (url := clean(text, rules)) is None:
            raise FootpathError(f"Give {name} as a page of this site, like /about, or a pattern, like /news/*.")
        page = history.page(url)
    return np.arange(history.names.pages.height) == (-1 if page is None else page)


def _meets(period: Period, one: Filter, test: Flags | GoalTest) -> Flags:
    if isinstance(test, GoalTest):
        return test.visits(period)
    if one.of in ("page", "action"):
        found, table = np.zeros(period.visits.height, bool), period.views if one.of == "page" else period.actions
        rows = np.flatnonzero(test.take(table.array(one.of)))
        found[period.views.array("visit")[rows if one.of == "page" else table.array("row")[rows]]] = True
        return found
    met: Flags = np.append(test, False)[period.visits[one.of].fill_null(len(test)).to_numpy()]
    return met
