"""The Analyses page, which runs and shows order, hypotheses and subgroups."""

from typing import NamedTuple

from msgspec.structs import replace

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.jobs import blocks as jobs
from recommender.analysis.report import Figure, Report


class _Analysis(NamedTuple):
    title: str
    question: str
    about: str


_ANALYSES = {
    "order": _Analysis(
        "Routes",
        "Does where they came from decide where they go next?",
        "Finds the ways that visitors follow over several pages, where a shortcut would help.",
    ),
    "hypotheses": _Analysis(
        "Habits",
        "How do visitors choose the next page?",
        "Tests ideas such as “they take the first links” or “they go where most go” against real visits.",
    ),
    "subgroups": _Analysis(
        "Kinds of visitor",
        "Which kinds of visit move in their own way?",
        "Looks for visitors who move unlike the rest, by their device, time, first page and source.",
    ),
}
_STATES = {
    "running": "is running",
    "failed": "gave no result",
    "not run": "has not been run for these dates and filters",
}


def answer(query: Query) -> Report:
    task = query.choice("analysis", _ANALYSES)
    every = {name: jobs.job_of(query, name) for name in _ANALYSES}
    analysis, job = _ANALYSES[task], every[task]
    if not query.selection.size and jobs.state(job) == "not run":
        return query.no_views()
    tabs = [
        Figure(
            jobs.state(every[name]).capitalize(),
            one.title,
            "text",
            one.question,
            to=query.link("analyses", analysis=name),
            chosen=name == task,
        )
        for name, one in _ANALYSES.items()
    ]
    return replace(
        job.result.report if job.result else Report(f"This analysis {_STATES[jobs.state(job)]}."),
        title="",
        blocks=jobs.blocks(query, job, task, analysis.question, analysis.about, with_finding=False),
        data={"jobs": {name: jobs.as_data(one) for name, one in every.items()}},
        refresh_seconds=jobs.refresh_seconds(*every.values()),
        figures=tabs,
    )


PAGE = DashboardPage(
    "analyses", "Analyses", "How do visitors find their way?", answer, jobs.actions(*_ANALYSES), ("analysis",)
)
