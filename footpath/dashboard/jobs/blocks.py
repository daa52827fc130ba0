"""Shows a job on a page: its button, its progress and its last result."""

import copy
import time
from collections.abc import Mapping

from msgspec.structs import replace

from footpath.dashboard.data.query import Action, Query
from footpath.dashboard.data.records import records
from footpath.dashboard.jobs.runner import Job, Runner, Work
from recommender.analysis.formats import counted, duration
from recommender.analysis.report import Block, Field, Form
from recommender.analysis.tables import Hyperlink, Table
from recommender.errors import FootpathError

_RUNNER = Runner()  # one for the process, so that one job runs at a time
_LOOK_SECONDS = 1
_MOST_VIEWS = 1_000_000  # a job holds them all in their full form
_ROWS_AS_PART = 8  # of a table, where the job is only a part of its page
_ROWS_FOLDED = 20


def job_of(query: Query, task: str) -> Job:
    return copy.copy(_RUNNER.job((query.store.name, task, query.scope)))  # so that one page shows it at one moment


def actions(*tasks: str) -> dict[str, Action]:
    def task_in(posted: Mapping[str, str]) -> str:
        if (task := posted.get("task", "")) not in tasks:
            raise FootpathError(f"Give task= as one of: {', '.join(tasks)}.")
        return task

    def run(query: Query, posted: Mapping[str, str]) -> None:
        task, size = task_in(posted), query.selection.size
        scope = f"{'the latest ' * (size > _MOST_VIEWS)}{counted(min(size, _MOST_VIEWS), 'view')} of {query.scope}"
        views = records(query.selection, _MOST_VIEWS)
        _RUNNER.start(Work((query.store.name, task, query.scope), scope, views, query.catalog, query.settings))

    def stop(query: Query, posted: Mapping[str, str]) -> None:
        _RUNNER.cancel((query.store.name, task_in(posted), query.scope))

    return {"run": run, "stop": stop}


def state(job: Job) -> str:
    return "running" if job.stage else "failed" if job.failure else "done" if job.result else "not run"


def as_data(job: Job) -> dict[str, object]:
    result = job.result
    found = {"finding": result.report.finding, "advice": result.report.advice, "scope": result.scope} if result else {}
    return {"state": state(job), "stage": job.stage, "failure": job.failure, **found}


def refresh_seconds(*jobs: Job) -> float:
    return _LOOK_SECONDS if any(job.stage for job in jobs) else 0


def blocks(query: Query, job: Job, task: str, title: str, about: str, *, with_finding: bool = True) -> list[Block]:
    """Return a job's form, tables and charts. `about` describes the job until it has a result."""
    fields, result = [Field("task", value=task, kind="hidden")], job.result
    said, lead = [], []
    if job.stage:
        said.append(f"{job.stage.rstrip('.…')}… You can leave this page meanwhile.")
    elif job.failure:
        said.append(job.failure)
    elif result is None:
        how = "It runs in the background" if query.may("run") else "Only the admin token can run it"
        said.append(f"{about} {how}, on the dates and filters above.")
    if result and with_finding:
        said += result.report.notes
        lead = [result.report.finding, *([f"What to do: {result.report.advice}"] if result.report.advice else [])]
    if result:
        age = time.time() - result.finished
        when = "just now" if age < 60 else f"{duration(age // 60 * 60).removesuffix(' 00s')} ago"
        said.append(f"Made {when}, from {result.scope}.")
    submit, action = ("Stop", "stop") if job.stage else ("Run again" if result else "Run", "run")
    form = Form(fields, submit, action, title, " ".join(said), lead=lead)
    if result is None:
        return [form]
    report = result.report
    tables = [_linked(query, table, _ROWS_AS_PART if with_finding else None) for table in report.tables]
    if (statistics := report.statistics) is None:
        return [form, *tables, *report.charts]
    measures = [_linked(query, table, _ROWS_FOLDED) for table in statistics.tables]
    return [form, *tables, *report.charts, replace(statistics, tables=measures)]


def _linked(query: Query, table: Table, shown: int | None) -> Table:
    rows = [[query.page(cell.text) if isinstance(cell, Hyperlink) else cell for cell in row] for row in table.rows]
    heads = [column._replace(label=column.label[:1].upper() + column.label[1:]) for column in table.columns]
    return replace(table, columns=heads, rows=rows, shown=shown)
