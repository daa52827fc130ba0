"""Shows the holdout's result. It ignores the chosen dates, since visitors who return then are not a random sample."""

from typing import NamedTuple

from footpath.dashboard.data.query import Query
from footpath.dashboard.data.result import Figure
from recommender.analysis.formats import share
from recommender.analysis.lift import MIN_VISITORS, READ_MS, Arm, Lift, groups, lift
from recommender.analysis.report import Column, Table

_MEASURE = (
    f"The measure is the share of visitors who read on: {READ_MS // 1000} active seconds on a page other than their "
    "first. It covers the whole experiment, whatever the dates."
)
_COLUMNS = [
    Column("Group"),
    Column("Holdout", "share"),
    Column("Visitors", "count"),
    Column("Read on", "share"),
    Column("Pages each", "number"),
]


class Outcome(NamedTuple):
    table: Table
    figure: Figure
    data: dict[str, object]


def outcome(query: Query) -> Outcome:
    found = query.history.kept("holdout", lambda: groups(query.history.trails.views))
    measured, running = lift(found), query.settings.holdout
    rows = [
        ("Held out" if one.held_out else "Offered", one.share, one.visitors, one.read_on / one.visitors, one.pages)
        for one in found
    ]
    advice = "Clicks alone cannot tell whether the panel helps. Set holdout = 0.1 to hide it from a tenth of visitors."
    empty = f"{share(running)} of visitors are held out, and no one has come yet." if running else advice
    table = Table("Holdout", _COLUMNS, rows, f"{_verdict(measured, found)} {_MEASURE}", empty)
    if measured:
        note = f"points, {_points(measured.low)} to {_points(measured.high)}"
        figure = Figure("Lift", _points(measured.value), "text", note)
    else:
        figure = Figure("Lift", None, note="Too early to say" if found or running else "No holdout is set")
    return Outcome(table, figure, {"share": running, "lift": measured})


def _verdict(measured: Lift | None, found: list[Arm]) -> str:
    if measured is None:
        held = sum(group.visitors for group in found if group.held_out)
        return (
            f"It is too early to say. That takes {MIN_VISITORS} visitors in each group, of whom some read on and some "
            f"do not; {held:,} have been held out so far."
        )
    verdict = "helps" if measured.low > 0 else "does harm" if measured.high < 0 else "has made no clear difference yet"
    return (
        f"The panel {verdict}: {_points(measured.value)} points on the {share(measured.baseline)} who read on without "
        f"it (95% interval {_points(measured.low)} to {_points(measured.high)}, however often you look)."
    )


def _points(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")
