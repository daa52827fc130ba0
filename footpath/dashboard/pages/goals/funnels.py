"""Shows funnels: how many visits took each step after the one before, and how many were lost there."""

import re
from collections.abc import Mapping, Sequence

from footpath.dashboard.data.conversions import funnel
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.reaching import GoalTest
from footpath.dashboard.data.result import Block, Field, Form
from recommender.analysis.formats import share
from recommender.analysis.report import Button, Column, Hyperlink, Table
from recommender.errors import FootpathError
from recommender.settings import MAX_FUNNEL_STEPS, Goal
from recommender.store import goals

_COLUMNS = [
    Column("Step"),
    Column("Visits", "count"),
    Column("Share", "share"),
    Column("Lost", "count"),
    Column("Drop", "share"),
]
_NOTE = (
    "Steps are goals or path patterns, with > between them. A visit must take them in order, and may do more between."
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


def _problem(query: Query, steps: Sequence[str]) -> str:
    wrong = [step for step in steps if step not in query.goals and not step.startswith(("/", "*"))]
    return f"The step {wrong[0][:80]!r} is neither a goal's name nor a path, which begins with /." if wrong else ""


def blocks(query: Query) -> list[Block]:
    found: list[Block] = [
        _table(query, f"Funnel: {name}", steps, None if name in query.settings.funnels else name)
        for name, steps in saved(query).items()
    ]
    text, kept = query.text("steps"), Field("towards", value=query.text("towards"), kind="hidden")
    fields = [Field("steps", "Steps", text, hint="/pricing > /sign-up > Subscribed"), kept]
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

    def count() -> list[int | None]:
        return funnel(
            query.selection, [GoalTest(query.history, query.goals.get(one) or Goal(page=one)) for one in steps]
        )

    counts = query.kept(("funnel", *steps), count)
    rows = []
    for step, visits, before in zip(steps, counts, [None, *counts], strict=False):
        lost = None if visits is None or before is None else before - visits
        url = query.history.directory.canonical(step.removesuffix("$"))
        cell = Hyperlink(step, title=query.titles.get(url, ""))
        rows.append((cell, visits, _part(visits, counts[0]), lost, _part(lost, before)))
    note = ""
    if (through := _part(counts[-1], counts[0])) is not None:
        worst = max(rows[1:], key=lambda row: row[3] or 0)
        note = f"{share(through)} of the visits that took the first step took them all."
        note += f" Most were lost before “{worst[0].title or worst[0].text}”." if worst[3] else ""
    return Table(title, _COLUMNS, rows, note, bars=1, buttons=buttons)


def _part(count: int | None, whole: int | None) -> float | None:
    return count / whole if whole and count is not None else None
