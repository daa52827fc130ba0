"""Lays out a chart over time for a template to draw, so that it shows with no script."""

import math
from itertools import groupby
from typing import NamedTuple

from recommender.analysis.formats import UNKNOWN
from recommender.analysis.report import Chart, TimeChart

_LEVELS, _TICKS = 4, 6
_SCALES = {"seconds": (1, " s"), "share": (100, "%")}
_DAY = "%a %-d %b %Y"
# For each unit, how its start is written beside a value and on the axis.
_FORMATS = {
    "hour": ("%-d %b, %H:%M", "%H:%M"),
    "day": (_DAY, "%-d %b"),
    "week": (_DAY, "%b %Y"),
    "month": ("%b %Y",) * 2,
}


class Spot(NamedTuple):
    """Places are percentages of the plot, from its top left."""

    x: float
    y: float | None
    when: str
    value: str


class LineLayout(NamedTuple):
    chart: Chart  # the same for Plotly, as the JSON gives it
    marks: list[Spot]
    solid: list[list[Spot]]  # the line, broken where a value is unknown
    dotted: list[Spot]
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, str]]


def laid_out(chart: TimeChart) -> LineLayout:
    (scale, suffix), (in_full, on_axis), times = _SCALES.get(chart.kind, (1, "")), _FORMATS[chart.unit], chart.starts
    values = [None if value is None else round(scale * value, 1) for value in chart.values]
    top = max(range(len(values)), key=lambda place: values[place] or 0)
    title, highest = f"{chart.label} by {chart.unit}", values[top] or 0
    alt = f"{title}. The highest was {highest:,}{suffix}, on {times[top]:{in_full}}."
    line = {"mode": "lines", "x": [f"{time:%Y-%m-%d %H:%M}" for time in times], "y": values}
    step = _step(highest)
    levels = max(1, math.ceil(highest / step))
    marks = [
        Spot(
            round(100 * place / (len(times) - 1), 2) if len(times) > 1 else 50,
            None if value is None else round(100 - 100 * value / (step * levels), 2),
            f"{time:{in_full}}",
            UNKNOWN if value is None else f"{value:,}{suffix}",
        )
        for place, (time, value) in enumerate(zip(times, values, strict=True))
    ]
    runs = groupby(marks[: len(marks) - chart.is_unfinished], lambda mark: mark.y is not None)
    every = math.ceil(len(times) / _TICKS)
    return LineLayout(
        Chart(title, alt, {"data": [line], "layout": {"yaxis": {"ticksuffix": suffix}}}),
        marks,
        [list(run) for known, run in runs if known],
        [mark for mark in marks[-2:] if chart.is_unfinished and mark.y is not None],
        [(100 - 100 * level / levels, f"{level * step:,}{suffix}") for level in range(levels + 1)],
        [(marks[at].x, f"{times[at]:{on_axis}}") for at in range(every // 2, len(times), every)],
    )


def _step(highest: float) -> int:
    """Return a round distance between the levels of the scale."""
    least = max(highest / _LEVELS, 1)
    power: int = 10 ** math.floor(math.log10(least))
    return next(size * power for size in (1, 2, 5, 10) if size * power >= least)
