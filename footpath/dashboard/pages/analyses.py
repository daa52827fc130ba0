"""The Analyses page, which runs and shows order, hypotheses and subgroups."""

from typing import NamedTuple

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.result import Figure, Result
from footpath.dashboard.jobs import blocks as jobs


class _Analysis(NamedTuple):
    title: str
    question: str
    about: str


_ANALYSES = {
    "order": _Analysis(
        "Order",
        "Does where they came from decide where they go next?",
        "Finds the ways that visitors follow over several pages, where a shortcut would help.",
    ),
    "hypotheses": _Analysis(
        "Hypotheses",
        "How do visitors choose the next page?",
        "Tests ideas such as “they take the first links” or “they go where most go” against real visits.",
    ),
    "subgroups": _Analysis(
        "Subgroups",
        "Which kinds of visit move in their own way?",
        "Looks for visitors who move unlike the rest, by their device, time, first page and source.",
    ),
}


def answer(query: Query) -> Result:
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
    if job.result:
        finding, advice, notes = job.result.report.finding, job.result.report.advice, job.result.report.notes
    else:
        said = {
            "running": "is running",
            "failed": "gave no result",
            "not run": "has not been run for these dates and filters",
        }
        finding, advice, notes = f"The analysis of {task} {said[jobs.state(job)]}.", "", []
    return Result(
        finding,
        jobs.blocks(query, job, task, analysis.question, analysis.about, with_finding=False),
        notes=notes,
        advice=advice,
        data={"jobs": {name: jobs.as_data(one) for name, one in every.items()}},
        refresh_seconds=jobs.refresh_seconds(*every.values()),
        figures=tabs,
    )


PAGE = DashboardPage(
    "analyses", "Analyses", "How do visitors find their way?", answer, jobs.actions(*_ANALYSES), ("analysis",)
)
