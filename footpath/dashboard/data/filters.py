"""The filters, each a query parameter that chooses visits. To add one, add an entry to FILTERS.

A value that begins with `!` is negated. A parameter may repeat, and its values are then held as the lines of one text.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Literal, NamedTuple
from urllib.parse import unquote

import polars as pl

from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.history import History
from footpath.dashboard.data.selection import Selection, among, count, fetch, of_visits
from recommender.analysis.formats import readable
from recommender.dimensions.names import COUNTRIES, LANGUAGES
from recommender.errors import FootpathError
from recommender.sections import LABELS, SECTION_IDS
from recommender.settings import Goal
from recommender.trails import TAKEN
from recommender.urls import MASK, UrlRules, clean

UNKNOWN, NONE, ANY = "Unknown", "None", "any"
_MOST = 20


def folded(text: str) -> str:
    """Drop what differs between a name and a copy of it from the screen: case, and the kind and number of spaces."""
    return " ".join(text.casefold().split())


class Filter(NamedTuple):
    name: str
    label: str
    value: pl.Expr  # text, or null where the filter does not apply
    table: Literal["visits", "views", "actions"] = "visits"  # whose rows have the value: see `Tables`
    is_page: bool = False
    otherwise: tuple[pl.Expr, ...] = ()  # tried in turn when no row has the value
    names: Mapping[str, str] = {}  # what is shown in place of a value, and is taken for it

    def shown(self, text: str) -> str:
        """Return what the dashboard shows for a value, given the value or its name."""
        if named := [text] if text in self.names else self.values_named(text):
            return self.names[named[0]]
        return readable(text)

    def values_named(self, text: str) -> list[str]:
        text = folded(text)
        return [value for value, name in self.names.items() if text in (value.lower(), folded(name))]

    @property
    def is_single(self) -> bool:
        """Whether a visit has just one value."""
        return self.table == "visits"

    @property
    def is_settled_on_arrival(self) -> bool:
        return self.is_single and self.name != "exit"


def _text(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String)


def _trait(name: str) -> pl.Expr:
    return _text(name).replace("", NONE).fill_null(UNKNOWN)


def _action(kind: str) -> pl.Expr:
    return pl.when(pl.col("kind") == kind).then("name")


NO_REFERRER = "Direct or unknown"
_HOST = _text("referrer")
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
        Filter("language", "Language", _trait("language"), names=LANGUAGES),
        Filter("country", "Country", _trait("country"), names=COUNTRIES),
        Filter("entry", "Entry page", pl.col("entry"), is_page=True),
        Filter("exit", "Exit page", pl.col("exit"), is_page=True),
        Filter("visited", "Visited", pl.col("page"), "views", is_page=True),
        Filter("took", "Link or download", _action("targets"), "actions"),
        Filter("event", "Event", _action("events"), "actions"),
        Filter("searched", "Search", _action("search"), "actions", names={MASK: "Words not kept"}),
        Filter(
            "suggested",
            "Suggestion taken",
            TAKEN,
            "views",
            otherwise=(pl.when(TAKEN != "").then(pl.lit(ANY)),),
            names={ANY: "Any section"} | {section: LABELS[section] for section in SECTION_IDS},
        ),
        Filter("goal", "Goal", pl.lit(None), "views"),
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
        return f"{self.filter.label} is {'not ' * self.negated}{self.filter.shown(self.value)}"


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


def passing(
    everyone: Selection, conditions: tuple[Condition, ...], goals: Mapping[str, Goal], rules: UrlRules
) -> pl.Expr:
    """Mark the visits that meet all conditions. Several values of what a visit has just one of are alternatives."""
    history, alternatives = everyone.history, defaultdict[Hashable, list[pl.Expr]](list)
    for one in conditions:
        if one.name == "goal":
            meets = GoalQuery(everyone, goal_named(goals, one.value)).converts
        else:
            meets = _page_test(history, one, rules) if one.filter.is_page else _value_test(history, one)
            meets = (
                meets if one.filter.is_single else of_visits(getattr(everyone.tables, one.filter.table).filter(meets))
            )
        either = one.filter.is_single and not one.negated
        alternatives[one.name if either else one].append(meets.fill_null(False) != one.negated)
    return of_visits(everyone.tables.visits.filter(*map(pl.any_horizontal, alternatives.values())))


def goal_named(goals: Mapping[str, Goal], name: str) -> Goal:
    if name not in goals:
        raise FootpathError(f"There is no goal {name!r}. The goals are: {', '.join(goals) or 'none yet'}.")
    return goals[name]


def _value_test(history: History, condition: Condition) -> pl.Expr:
    one, text = condition.filter, condition.value
    rows, values = getattr(history.tables(), one.table), [text, *one.values_named(text)]
    if text.startswith("/"):  # a path is shown without its escapes
        escaped = rows.select(value=one.value).unique().cast(pl.String).filter(pl.col("value").str.contains("%"))
        known = history.cached(("escaped", one.name), lambda: fetch(escaped)["value"])
        values += [value for value in known if folded(one.shown(value)) == folded(text)]
    wanted = [value.lower() for value in values]
    tests = [value.cast(pl.String).str.to_lowercase().is_in(wanted) for value in (one.value, *one.otherwise)]
    return next((test for test in tests[:-1] if count(rows.filter(test).head(1))), tests[-1])


def _page_test(history: History, condition: Condition, rules: UrlRules) -> pl.Expr:
    name, text, _ = condition
    column = condition.filter.value.meta.output_name()
    if not history.knows(text):
        if text.startswith(("/", "*")) and ("*" in text or text.endswith("$")):
            return among(column, history.pages_matching(text))
        if len(named := history.cached(("shown as", text), lambda: _pages_shown_as(history, text))):
            return among(column, named)
        if not (text := clean(text, rules) or ""):
            raise FootpathError(
                f"Give {name} as a page of this site, by its title or like /about, or a pattern, like /news/*."
            )
    return condition.filter.value == history.directory.canonical(text)


def _pages_shown_as(history: History, text: str) -> pl.Series:
    """Return the pages with this title, or with this path once its escapes are undone."""
    wanted, pages = folded(text), history.pages
    found = [url for url, title in history.directory.titles.items() if folded(title) == wanted]
    found += [url for url in pages.filter(pages.str.contains("%")) if unquote(url) == text]
    return pl.Series(found, dtype=pl.String)
