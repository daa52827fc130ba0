"""Shows the holdout's result. It ignores the chosen dates, since visitors who return then are not a random sample."""

from footpath.dashboard.data.arms import arms
from footpath.dashboard.data.query import Query
from recommender.analysis.formats import share
from recommender.analysis.lift import MIN_VISITORS, Arm, Lift, lift, revenue_lift
from recommender.analysis.report import Figure, Report
from recommender.analysis.tables import Cell, Column, Table, columns
from recommender.store.views.table import EARLIEST, LATEST
from recommender.view import READ_MS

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
_GOAL_COLUMNS = [
    *columns("text", "Goal", "Verdict"),
    *columns("share", "Held out", "Offered"),
    *columns("number", "Lift in points", "Low", "High"),
]
_CAUSE = (
    "The share of visitors in each group who reached the goal, and the difference in points, with its 95% interval. "
    "Chance alone put them in their groups, so this is cause, not just association."
)
_REVENUE_COLUMNS = [
    *columns("text", "Goal", "Verdict"),
    *columns("number", "Held out", "Offered", "Lift", "Low", "High"),
]
_REVENUE = (
    "Revenue per visitor in each group, and the difference, with its 95% interval. "
    "A few large orders widen the interval, so this takes more visitors than the lift on a goal."
)


def outcome(query: Query) -> Report:
    # The panel may change what a visit goes on to do, so a filter on that would spoil the comparison.
    fair = tuple(one for one in query.conditions if one.filter.is_settled_on_arrival)
    found, by_goal, by_revenue = query.history.cached(
        ("holdout", fair, *query.goals.items()), lambda: arms(query.select(EARLIEST, LATEST, fair), query.goals)
    )
    measured, running = lift(found), query.settings.holdout
    verdict = _verdict(measured, found)
    rows = [
        ("Held out" if one.held_out else "Offered", one.share, one.visitors, one.successes / one.visitors, one.pages)
        for one in found
    ]
    advice = "Clicks alone cannot tell whether the panel helps. Set holdout = 0.1 to hide it from a tenth of visitors."
    empty = f"{share(running)} of visitors are held out, and no one has come yet." if running else advice
    unfair = " Filters on what visits went on to do are left out." if fair != query.conditions else ""
    tables = [Table("Holdout", _COLUMNS, rows, f"{verdict} {_MEASURE}{unfair}", empty)]
    lifts = {name: lift(groups) for name, groups in by_goal.items()}
    if found and lifts:
        tables.append(
            Table("Lift on each goal", _GOAL_COLUMNS, [_goal_row(*one, 100) for one in lifts.items()], _CAUSE)
        )
    earned = {name: revenue_lift(groups) for name, groups in by_revenue.items()}
    if found and earned:
        tables.append(
            Table("Lift in revenue", _REVENUE_COLUMNS, [_goal_row(*one, 1) for one in earned.items()], _REVENUE)
        )
    if measured:
        note = f"points, {_points(measured.low)} to {_points(measured.high)}"
        figure = Figure("Lift", _points(measured.value), "text", note)
    else:
        figure = Figure("Lift", None, note="Too early to say" if found or running else "No holdout is set")
    return Report(
        verdict, tables, [figure], data={"share": running, "lift": measured, "goals": lifts, "revenue": earned}
    )


def _goal_row(name: str, measured: Lift | None, scale: int) -> tuple[Cell, ...]:
    if measured is None:
        return name, "Too early to say", *[None] * 5
    verdict = (
        "The panel helps" if measured.low > 0 else "The panel harms" if measured.high < 0 else "No clear difference"
    )
    value, low, high, baseline = measured.value, measured.low, measured.high, measured.baseline
    return name, verdict, baseline, baseline + value, scale * value, scale * low, scale * high


def _verdict(measured: Lift | None, found: list[Arm]) -> str:
    if measured is None:
        held = sum(group.visitors for group in found if group.held_out)
        return (
            f"It is too early to say. That takes {MIN_VISITORS} visitors in each group, of whom some read on and some "
            f"do not; so far the held-out group has {held:,}."
        )
    verdict = "helps" if measured.low > 0 else "does harm" if measured.high < 0 else "has made no clear difference yet"
    return (
        f"The panel {verdict}: {_points(measured.value)} points on the {share(measured.baseline)} who read on without "
        f"it (95% interval {_points(measured.low)} to {_points(measured.high)}, however often you look)."
    )


def _points(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")
