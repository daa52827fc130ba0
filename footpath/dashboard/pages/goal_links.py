"""Finds the links that lead to goals, for What to fix."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.query import Query
from footpath.dashboard.data.sampling import is_sampled, one_in
from footpath.dashboard.data.selection import fetch
from footpath.dashboard.pages.towards import BY_LINK, CHANCE, Aim
from recommender.analysis.faults.converting_links import converting_links

_MOST = 50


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
    found = [link for name in goals for link in _of_goal(query, Aim(query, name), most_views)]
    return sorted(found, key=lambda one: one.of * one.usual - one.visitors)


def _of_goal(query: Query, aim: Aim, most_views: int) -> Iterator[GoalLink]:
    every = one_in(aim.goal.selection, most_views)
    steps = aim.goal.steps(BY_LINK, is_sampled(every)).sort("began", "visit", "row")
    taken = steps.unique(["visitor", "previous"], keep="first")
    links = fetch(taken.group_by("previous", "link", "page").agg(visitors=pl.sum("converts"), of=pl.len()))
    # That a link to the goal leads to the goal is no news, and would make the other links look bad.
    links = links.remove(pl.col("page").is_in(aim.goal.pages.implode()))
    if not (found := converting_links(links, len(query.goals))[:_MOST]):
        return
    pairs = pl.col("previous").is_in([one.previous for one in found]), pl.col("page").is_in([one.page for one in found])
    chances = {row[:3]: row[3:] for row in aim.of_links(*pairs).select("previous", "link", "url", *CHANCE).rows()}
    for one in found:
        link = one.previous, one.link, query.link_text(one.previous, one.link), one.page
        counts = every * one.visitors, every * one.of, one.usual
        yield GoalLink(aim.name, *link, *counts, *chances[one.previous, one.link, one.page])
