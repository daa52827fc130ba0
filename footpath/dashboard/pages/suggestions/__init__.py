"""The Suggestions page: how often suggestions are taken, whether they help, a preview, and pins and bans."""

import polars as pl

from footpath.dashboard.data.partition import SEPARATOR
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.selection import fetch
from footpath.dashboard.jobs import blocks as jobs
from footpath.dashboard.pages.suggestions import curating, experiment, preview
from recommender.analysis.formats import counted, share
from recommender.analysis.report import Figure, Report
from recommender.analysis.tables import Column, Table
from recommender.trails import TAKEN

_ACCURACY = "Learns from the older visits, and counts how often the suggestions hold what newer ones went on to read."


def answer(query: Query) -> Report:
    offers, shown, taken = query.cached("sections", lambda: _use(query))
    rows = [
        (preview.section_name(name), shown.get(name, 0), taken.get(name, 0), _rate(taken.get(name, 0), shown.get(name)))
        for name in sorted({*shown, *taken}, key=lambda name: (-shown.get(name, 0), name))
    ]
    sections = Table(
        "By section",
        [Column("Section"), Column("Shown", "count"), Column("Taken", "count"), Column("Rate", "share")],
        rows,
        "A section counts as shown in a view once one of its links was on the screen.",
        "No one saw the panel in these dates. It appears once Footpath serves the site and has crawled it.",
        bars=1,
    )
    followed, job = sum(taken.values()), jobs.job_of(query, "accuracy")
    rate, outcome = _rate(followed, offers), experiment.outcome(query)
    if rate is None:
        finding = "No suggestions were shown in these dates."
    else:
        finding = f"Suggestions were seen in {counted(offers, 'view')} and followed in {share(rate)} of them."
    return Report(
        finding,
        [
            sections,
            *outcome.tables,
            *preview.blocks(query),
            *curating.blocks(query),
            *jobs.blocks(query, job, "accuracy", "A test on past visits", _ACCURACY),
        ],
        [Figure("Shown", offers), Figure("Taken", followed), Figure("Rate", rate, "share"), *outcome.figures],
        data={"holdout": outcome.data, "jobs": {"accuracy": jobs.as_data(job)}},
        refresh_seconds=jobs.refresh_seconds(job),
    )


def _use(query: Query) -> tuple[int, dict[str, int], dict[str, int]]:
    """Count the views that showed suggestions, and how often each section was shown and taken."""
    views, failures = query.selection.views, query.selection.failures  # error pages have the panel too
    panels = fetch(pl.concat(rows.select("shown").drop_nulls() for rows in (views, failures)).group_by("shown").len())
    shown = (
        panels.with_columns(pl.col("shown").str.split(SEPARATOR).list.unique()).explode("shown").group_by("shown").sum()
    )
    taken = fetch(views.select(TAKEN).drop_nulls().group_by("suggested").len())
    return int(panels["len"].sum()), dict(shown.rows()), dict(taken.rows())


def _rate(taken: int, shown: int | None) -> float | None:
    return min(1, taken / shown) if shown else None


PAGE = DashboardPage(
    "suggestions",
    "Suggestions",
    "Do the suggestions help?",
    answer,
    curating.ACTIONS | jobs.actions("accuracy"),
    ("url", "visitor"),
)
