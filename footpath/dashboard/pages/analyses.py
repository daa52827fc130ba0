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
        "How many past steps does the next one depend on?",
        "Compares models that remember from none to five steps, between pages and between topics.",
    ),
    "hypotheses": _Analysis(
        "Hypotheses",
        "How do visitors choose the next page?",
        "Tests beliefs such as “they follow links” or “they go where most go” against the real trails.",
    ),
    "subgroups": _Analysis(
        "Subgroups",
        "Which kinds of visit move in their own way?",
        "Searches device, hour, weekday, entry, referrer and pattern for visits that move unlike the rest.",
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
        finding, notes = job.result.report.finding, job.result.report.notes
    else:
        said = {"running": "is running", "failed": "gave no result", "not run": "has not been run yet"}
        finding, notes = f"The analysis of {task} {said[jobs.state(job)]}.", []
    return Result(
        finding,
        jobs.blocks(job, task, analysis.question, analysis.about, with_finding=False),
        notes=notes,
        data={"jobs": {name: jobs.as_data(one) for name, one in every.items()}},
        refresh_seconds=jobs.refresh_seconds(*every.values()),
        figures=tabs,
    )


PAGE = DashboardPage(
    "analyses", "Analyses", "What rules do the trails follow?", answer, jobs.actions(*_ANALYSES), ("analysis",)
)
