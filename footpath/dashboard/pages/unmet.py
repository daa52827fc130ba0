"""Warns of a goal or a funnel step that no stored visit has reached, with the likely reason."""

from urllib.parse import unquote

from footpath.dashboard.data.goal_query import GoalQuery
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.selection import count
from footpath.dashboard.pages.lookalikes import likeliest
from recommender.settings import Goal
from recommender.store.views.table import EARLIEST, LATEST


def warning(query: Query, goal: Goal) -> str:
    """Return the warning, or "" if some visit has reached the goal, whatever the dates and filters."""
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
