"""Shows funnels: how many visits took each step after the one before, and how many were lost there."""

import re
from collections.abc import Iterable, Mapping, Sequence

from footpath.dashboard.data.goal_query import GoalQuery, funnel
from footpath.dashboard.data.query import Query
from footpath.dashboard.pages import towards
from recommender.analysis.formats import counted, share
from recommender.analysis.report import Block, Field, Form
from recommender.analysis.tables import Button, Column, Hyperlink, Table
from recommender.errors import FootpathError
from recommender.settings import MAX_FUNNEL_STEPS, Goal
from recommender.store import goals

_COLUMNS = [
    Column("Step"),
    Column("Visits", "count"),
    Column("Share", "share"),
    Column("Lost", "count"),
    Column("Drop", "share"),
    Column("Pages", "count", is_drawn=False),
]
_NOTE = (
    "Steps are goals or paths, with > between them. A path covers all below it unless it ends with $. "
    "A visit must take them in order, and may do more between."
)


def saved(query: Query) -> Mapping[str, Sequence[str]]:
    return {**query.settings.funnels, **goals.funnels(query.store), **query.settings.funnels}


def steps_in(query: Query, text: str) -> list[str]:
    steps = [step.strip() for step in re.split("[>→]", text)]
    if not 2 <= len(steps) <= MAX_FUNNEL_STEPS:
        raise FootpathError(f"Give from 2 to {MAX_FUNNEL_STEPS} steps, like /pricing > /sign-up > Subscribed.")
    if problem := _problem(query, steps):
        raise FootpathError(problem)
    return steps


def _goal(query: Query, step: str) -> Goal | None:
    if step in query.goals:
        return query.goals[step]
    return Goal(page=pattern) if (pattern := query.patterns.page(step)) else None


def warnings(query: Query, steps: Iterable[str]) -> list[str]:
    """Warn of each step that no visit has ever taken."""
    found = (towards.unmet_warning(query, goal) for step in steps if (goal := _goal(query, step)))
    return list(dict.fromkeys(filter(None, found)))


def all_steps(query: Query) -> list[str]:
    tried = steps_in(query, text) if (text := query.text("steps")) else []
    return [*(step for steps in saved(query).values() for step in steps), *tried]


def _problem(query: Query, steps: Sequence[str]) -> str:
    wrong = [step for step in steps if _goal(query, step) is None]
    return f"The step {wrong[0][:80]!r} is neither a goal's name nor a path, which begins with /." if wrong else ""


def blocks(query: Query) -> list[Block]:
    found: list[Block] = [
        _table(query, f"Funnel: {name}", steps, None if name in query.settings.funnels else name)
        for name, steps in saved(query).items()
    ]
    text, aim = query.text("steps"), Field("towards", value=query.text("towards"), kind="hidden")
    fields = [Field("steps", "Steps", text, hint="/pricing > /sign-up > Subscribed"), aim]
    found.append(Form(fields, "Count", title="Try a funnel", note=_NOTE))
    if text:
        fields = [Field("name", "Name"), Field("steps", value=text, kind="hidden")]
        found += [
            _table(query, "Funnel", steps_in(query, text)),
            Form(fields, "Save", "add_funnel", "Keep this funnel"),
        ]
    return found


def _table(query: Query, title: str, steps: Sequence[str], removable: str | None = None) -> Table:
    buttons = [Button("Remove", "remove", {"funnel": removable})] if removable else []
    if problem := _problem(query, steps):
        return Table(title, _COLUMNS, [], empty=problem, buttons=buttons)

    tests = [GoalQuery(query.selection, goal) for step in steps if (goal := _goal(query, step))]
    counts = query.cached(("funnel", *steps), lambda: funnel(tests))
    rows = []
    for step, test, visits, before in zip(steps, tests, counts, [None, *counts], strict=False):
        lost = None if visits is None or before is None else before - visits
        pages = None if step in query.goals else len(test.pages)
        cell = Hyperlink(step, title="" if pages is None else _title(query, step, pages))
        rows.append((cell, visits, _part(visits, counts[0]), lost, _part(lost, before), pages))
    note = ""
    if (through := _part(counts[-1], counts[0])) is not None:
        worst = max(rows[1:], key=lambda row: row[3] or 0)
        note = f"{share(through)} of the visits that took the first step took them all."
        name = worst[0].title if worst[5] == 1 else ""
        note += f" Most were lost before “{name or worst[0].text}”." if worst[3] else ""
    if folders := [row[0].text for row in rows if (row[5] or 0) > 1 and not re.search(r"[*?$]", row[0].text)]:
        note += f" {folders[0]} covers all below it. For that page alone, write {folders[0]}$"
    return Table(title, _COLUMNS, rows, " ".join([*warnings(query, steps), note]).strip(), bars=1, buttons=buttons)


def _title(query: Query, step: str, pages: int) -> str:
    """Name a step by its page's title only if it counts no other page."""
    url = query.history.directory.canonical((query.patterns.page(step) or step).removesuffix("$"))
    title = query.titles.get(url, "")
    if title and (others := pages - query.history.knows(url)) > 0:
        return f"“{title}” and {counted(others, 'more page')}"
    return title or (f"Any of {pages:,} pages" if pages > 1 else "")


def _part(count: int | None, whole: int | None) -> float | None:
    return count / whole if whole and count is not None else None
