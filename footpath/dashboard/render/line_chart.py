"""Lays out a chart over time for a template to draw, so that it shows with no script."""

import math
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from recommender.analysis.formats import UNKNOWN
from recommender.analysis.report import Chart

_LEVELS, _TICKS = 4, 6


class Spot(NamedTuple):
    """Places are percentages of the plot, from its top left."""

    x: float
    y: float | None
    when: str
    value: str


class LineLayout(NamedTuple):
    marks: list[Spot]
    solid: list[list[Spot]]  # the line, broken where a value is unknown
    dotted: list[Spot]
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, str]]


def laid_out(chart: Chart) -> LineLayout:
    """Lay out a chart that `traffic.chart` made."""
    whole, *rest = chart.figure["data"]
    across, suffix = chart.figure["layout"]["xaxis"], chart.figure["layout"]["yaxis"]["ticksuffix"]
    times = [datetime.fromisoformat(x) for x in (*whole["x"], *(trace["x"][-1] for trace in rest))]
    values = [*whole["y"], *(trace["y"][-1] for trace in rest)]
    step = _step(max(value or 0 for value in values))
    levels = max(1, math.ceil(max(value or 0 for value in values) / step))
    marks = [
        Spot(
            round(100 * place / (len(times) - 1), 2) if len(times) > 1 else 50,
            None if value is None else round(100 - 100 * value / (step * levels), 2),
            f"{time:{across['hoverformat']}}",
            UNKNOWN if value is None else f"{value:,}{suffix}",
        )
        for place, (time, value) in enumerate(zip(times, values, strict=True))
    ]
    runs = groupby(marks[: len(whole["x"])], lambda mark: mark.y is not None)
    every = math.ceil(len(times) / _TICKS)
    return LineLayout(
        marks,
        [list(run) for known, run in runs if known],
        [mark for mark in marks[-2:] if rest and mark.y is not None],
        [(100 - 100 * level / levels, f"{level * step:,}{suffix}") for level in range(levels + 1)],
        [(marks[at].x, f"{times[at]:{across['tickformat']}}") for at in range(every // 2, len(times), every)],
    )


def _step(highest: float) -> int:
    """Return a round distance between the levels of the scale."""
    least = max(highest / _LEVELS, 1)
    power: int = 10 ** math.floor(math.log10(least))
    return next(size * power for size in (1, 2, 5, 10) if size * power >= least)
