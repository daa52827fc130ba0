"""Adds and removes goals and funnels."""

from collections.abc import Container, Mapping

from footpath.dashboard.data.query import Action, Query, Warned
from footpath.dashboard.pages import towards
from footpath.dashboard.pages.goals import funnels
from recommender.analysis.report import Field, Form
from recommender.errors import FootpathError
from recommender.settings import Goal, name_problem
from recommender.store import goals
from recommender.urls import MAX_PAGE_LENGTH

_KINDS = {"page": "Opening a page", "link": "Taking a link or download", "event": "An event"}
_NOTE = (
    "A page is a path, which covers all below it unless it ends with $. A link is its target, like /files/guide.pdf, "
    "shop.example.com or mailto:. Both may be a whole address, and * matches any text. "
    "An event is a name given to footpath.track."
)


def goal_form() -> Form:
    fields = [
        Field("name", "Name", hint="Applied"),
        Field("kind", "Reached by", "page", "select", _KINDS),
        Field("pattern", "Page, link or event", hint="/apply/thanks"),
    ]
    return Form(fields, "Add goal", "add", "Add a goal", _NOTE)


def described(query: Query, goal: Goal) -> str:
    if not goal.page:
        return f"Taking a link to {goal.link}" if goal.link else f"The event “{goal.event}”"
    pages = len(query.history.pages_matching(goal.page))
    covers = {0: ", which covers no page that anyone has opened", 1: ""}.get(pages, f" ({pages:,} pages)")
    return f"Opening {goal.page}{covers}"


def _new_name(posted: Mapping[str, str], taken: Container[str]) -> str:
    name = " ".join(posted.get("name", "").split())
    if problem := name_problem(name):
        raise FootpathError(f"That name will not do: {problem}.")
    if name in taken:
        raise FootpathError(f"“{name}” exists already. Choose another name, or remove it first.")
    return name


def _add(query: Query, posted: Mapping[str, str]) -> Warned:
    name, kind, text = _new_name(posted, query.goals), posted.get("kind", ""), posted.get("pattern", "").strip()
    if kind not in _KINDS:
        raise FootpathError("Give kind as page, link or event.")
    if not text or not text.isprintable() or len(text) > MAX_PAGE_LENGTH:
        raise FootpathError(f"Say which {kind} it is, in one short line.")
    if not (pattern := query.patterns.page(text) if kind == "page" else text):
        raise FootpathError(f"{text[:80]!r} is not a path pattern. Write it like /thanks or /orders/*/done")
    goals.add(query.store, name, goal := query.patterns.goal(Goal(**{kind: pattern})))
    return Warned(query.link("goals", towards=name), towards.unmet_warning(query, goal))


def _add_funnel(query: Query, posted: Mapping[str, str]) -> Warned:
    name = _new_name(posted, funnels.saved(query))
    goals.add(query.store, name, steps := funnels.steps_in(query, posted.get("steps", "")))
    return Warned(query.link("goals", towards=query.text("towards")), " ".join(funnels.warnings(query, steps)))


def _remove(query: Query, posted: Mapping[str, str]) -> str:
    if name := posted.get("funnel"):
        if name in query.settings.funnels:
            raise FootpathError(f"“{name}” is in the settings. Remove it there.")
        goals.remove(query.store, "funnel", name)
        return query.link("goals", towards=query.text("towards"))
    if not (name := posted.get("goal")) or name in query.settings.goals:
        raise FootpathError("Give goal or funnel as the name of one that was added here, not in the settings.")
    if users := [funnel for funnel, steps in funnels.saved(query).items() if name in steps]:
        raise FootpathError(f"The funnel “{users[0]}” has “{name}” as a step. Remove that funnel first.")
    goals.remove(query.store, "goal", name)
    return query.link("goals", goal=None)


ACTIONS: dict[str, Action] = {"add": _add, "add_funnel": _add_funnel, "remove": _remove}
