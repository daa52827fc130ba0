"""Finds the links that lead to goals, for What to fix."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from footpath.dashboard.data import conversions
from footpath.dashboard.data.period import Period
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.sampling import one_in, sampled
from footpath.dashboard.data.selection import Portion
from footpath.dashboard.pages.towards import CHANCE, Aim, aim_at
from recommender.analysis.faults.evidence import is_first
from recommender.analysis.faults.telling_links import TellingLink, telling_links
from recommender.arrays import Flags

_MOST = 50
_KEY = ("previous", "link", "page")


class GoalLink(NamedTuple):
    goal: str
    page: str
    link: str | None
    text: str
    target: str
    visitors: int  # who took it and reached the goal
    of: int
    usual: float
    chance: float  # by the Markov chain
    low: float
    high: float


def goal_links(query: Query, goals: Iterable[str], most_views: int) -> list[GoalLink]:
    """Return the links whose takers reach a goal surely more often than others do, the greatest gain first."""
    found = [link for name in goals for link in _of_goal(query, aim_at(query, name), most_views)]
    return sorted(found, key=lambda one: one.of * one.usual - one.visitors)


def _of_goal(query: Query, aim: Aim, most_views: int) -> list[GoalLink]:
    every = one_in(aim.selection, most_views)

    def departures(portion: Portion) -> pl.DataFrame:
        period, person = portion.period, portion.period.visits["person"]
        steps = conversions.link_arrivals(portion, aim.goal, np.ones(period.views.height, bool), sampled(period, every))
        return steps.select(*_KEY, "converts", person.gather(steps["visit"]))

    taken = pl.concat(map(departures, aim.selection.portions)).filter(is_first("person", "previous"))
    links = taken.group_by("previous", "link", "page").agg(visitors=pl.sum("converts"), of=pl.len())
    # That a link to the goal leads to the goal is no news, and would make the other links look bad.
    links = links.filter(~pl.Series(aim.goal.pages).gather(links["page"]))
    if not (found := telling_links(links, len(query.goals))[:_MOST]):
        return []
    schema = {name: links.schema[name] for name in _KEY}
    wanted = pl.DataFrame([(one.previous, one.link, one.page) for one in found], schema, orient="row")
    holds, led_to = np.zeros((2, query.history.names.pages.height + 1), bool)
    holds[wanted["previous"].to_numpy()] = led_to[wanted["page"].to_numpy()] = True

    def by_those(period: Period) -> Flags:
        previous = period.views["previous"].fill_null(len(holds) - 1).to_numpy()
        wanted: Flags = holds.take(previous) & led_to.take(period.views.array("page"))
        return wanted

    steps = conversions.link_steps(aim.selection, aim.goal, by_those)
    estimates = aim.chain(query).of_arrivals(steps.join(wanted, _KEY, "semi", nulls_equal=True), "previous", "link")
    chances = {row[:3]: row[3:] for row in estimates.select(*_KEY, *CHANCE).rows()}
    return [_described(query, aim, one, every, chances[one.previous, one.link, one.page]) for one in found]


def _described(query: Query, aim: Aim, found: TellingLink, every: int, chance: tuple[float, ...]) -> GoalLink:
    names = query.history.names
    url, target = (names.pages["url"][page] for page in (found.previous, found.page))
    name = None if found.link is None else names.actions["name"][found.link]
    text = next((link.text for link in query.catalog[url].links if link.id == name), "") if url in query.catalog else ""
    return GoalLink(aim.name, url, name, text, target, every * found.visitors, every * found.of, found.usual, *chance)
