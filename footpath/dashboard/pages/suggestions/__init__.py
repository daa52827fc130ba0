"""The Suggestions page: how often suggestions are taken, whether they help, a preview, and pins and bans."""

from collections import Counter

import polars as pl

from footpath.dashboard.data.legend import SEPARATOR
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.result import Figure, Result
from footpath.dashboard.data.selection import Piece
from footpath.dashboard.jobs import blocks as jobs
from footpath.dashboard.pages.suggestions import curating, experiment, preview
from recommender.analysis.formats import share
from recommender.analysis.report import Column, Table, counted

_ACCURACY = "Fits the models to the older visits, and asks them for the next page in the newer ones."


def answer(query: Query) -> Result:
    offers, shown, taken = query.kept("sections", lambda: _use(query))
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
    return Result(
        finding,
        [
            sections,
            *outcome.tables,
            *preview.blocks(query),
            *curating.blocks(query),
            *jobs.blocks(job, "accuracy", "Offline accuracy", _ACCURACY),
        ],
        [Figure("Shown", offers), Figure("Taken", followed), Figure("Rate", rate, "share"), outcome.figure],
        data={"holdout": outcome.data, "jobs": {"accuracy": jobs.as_data(job)}},
        refresh_seconds=jobs.refresh_seconds(job),
    )


def _use(query: Query) -> tuple[int, Counter[str], Counter[str]]:
    """Count the views that showed suggestions, and how often each section was shown and taken."""

    def count(piece: Piece) -> pl.DataFrame:
        views = piece.views("shown", "suggested", "step", "back")
        return views.group_by("shown", taken=pl.when(pl.col("step") & ~pl.col("back")).then("suggested")).len()

    # Error pages have the panel too.
    failed = pl.concat(query.selection.failures()).group_by("shown").len()
    counts = pl.concat([query.selection.summed(count, "shown", "taken"), failed], how="diagonal_relaxed")
    names, shown, taken = query.history.names.sections["names"], Counter[str](), Counter[str]()
    for sections, section, times in zip(
        names.gather(counts["shown"]), names.gather(counts["taken"]), counts["len"], strict=True
    ):
        shown.update(dict.fromkeys(sections.split(SEPARATOR) if sections else (), times))
        taken.update({section: times} if section else {})
    return int(counts.drop_nulls("shown")["len"].sum()), shown, taken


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
