"""The Suggestions page: how often suggestions are taken, whether they help, a preview, and pins and bans."""

from collections import Counter

from footpath.dashboard.data.legend import SEPARATOR
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.result import Figure, Result
from footpath.dashboard.data.tally import Tally
from footpath.dashboard.jobs import blocks as jobs
from footpath.dashboard.pages.suggestions import curating, experiment, preview
from recommender.analysis.formats import share
from recommender.analysis.report import Column, Table, counted

_ACCURACY = "Learns from the older visits, and counts how often the suggestions hold what newer ones went on to read."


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
            *jobs.blocks(query, job, "accuracy", "Offline accuracy", _ACCURACY),
        ],
        [Figure("Shown", offers), Figure("Taken", followed), Figure("Rate", rate, "share"), outcome.figure],
        data={"holdout": outcome.data, "jobs": {"accuracy": jobs.as_data(job)}},
        refresh_seconds=jobs.refresh_seconds(job),
    )


def _use(query: Query) -> tuple[int, Counter[str], Counter[str]]:
    """Count the views that showed suggestions, and how often each section was shown and taken."""
    sections = query.history.names.sections
    tally = Tally(sections.height)
    for portion in query.selection.portions:
        views = portion.period.views
        tally.count("shown", portion.views("shown")["shown"].drop_nulls().to_numpy())
        tally.count(
            "taken",
            portion.where(views["step"] & ~views["back"]).views("suggested")["suggested"].drop_nulls().to_numpy(),
        )
    for failed in query.selection.failures():  # error pages have the panel too
        tally.count("shown", failed["shown"].drop_nulls().to_numpy())
    shown, taken = Counter[str](), Counter[str]()
    for names, views_with, followed in zip(
        sections["names"], tally["shown"].tolist(), tally["taken"].tolist(), strict=True
    ):
        shown.update(dict.fromkeys(names.split(SEPARATOR), views_with))
        taken[names] += followed
    return int(tally["shown"].sum()), +shown, +taken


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
