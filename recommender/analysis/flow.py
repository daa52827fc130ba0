"""Counts where visits go from a page, or how they came to it, for a Sankey diagram."""

import polars as pl
from msgspec import Struct

from recommender.trails import nearby

END, OTHER = -1, -2  # in place of a page: the visit ends (or, backward, begins); a page too rare to draw


class Stream(Struct, frozen=True):
    step: int  # 1 is next to the chosen page
    near: int  # the page on the chosen page's side
    far: int
    times: int


def with_ways(steps: pl.LazyFrame, *, forward: bool, depth: int) -> pl.LazyFrame:
    """Give each step its page as "0", and those after or before it as "1", "2" and on. Past a visit's end is null."""
    return steps.with_columns(nearby("page", step if forward else -step).alias(str(step)) for step in range(depth + 1))


def flow(taken: pl.DataFrame, width: int) -> list[Stream]:
    """Turn the `times` that each way of numbered pages was taken into streams, naming `width` pages a step."""
    streams, taken = [], taken.fill_null(END)
    for step in range(1, taken.width - 1):
        near, far = str(step - 1), str(step)
        taken = taken.filter(pl.col(near) != END)
        common = taken.filter(pl.col(far) != END).group_by(far).agg(pl.sum("times"))
        named = pl.col(far).is_in([END, *common.sort("times", far, descending=[True, False])[far].head(width)])
        taken = taken.with_columns(pl.when(named).then(far).otherwise(OTHER).alias(far))
        counts = taken.group_by(near, far).agg(pl.sum("times"))
        streams += [
            Stream(step, *row) for row in counts.sort("times", near, far, descending=[True, False, False]).rows()
        ]
    return streams
