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


def ways(steps: pl.DataFrame, starts: pl.Expr, *, forward: bool, depth: int) -> pl.DataFrame:
    """Count the `times` that each way was taken from the steps that `starts` marks. Its pages are "0", "1" and on."""
    ahead = {str(step): nearby("page", step if forward else -step).fill_null(END) for step in range(1, depth + 1)}
    found = steps.with_columns(pl.col("page").cast(pl.Int32)).with_columns(pl.col("page").alias("0"), **ahead)
    return found.filter(starts).group_by("0", *ahead).len("times")


def flow(taken: pl.DataFrame, width: int) -> list[Stream]:
    """Turn counted `ways` into streams, naming `width` pages a step."""
    streams = []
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
