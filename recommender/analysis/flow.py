"""Counts where visits go from a page, or how they came to it, for a Sankey diagram."""

import polars as pl
from msgspec import Struct

from recommender.trails import nearby

END, OTHER = -1, -2  # in place of a page: the visit ends (or, backward, begins); a page too rare to draw


class Stream(Struct, frozen=True):
    step: int  # 1 is next to the chosen page
    near: int  # the page on the chosen page's side
    far: int
    visits: int


def flow(steps: pl.DataFrame, page: int, *, forward: bool, depth: int, width: int) -> list[Stream]:
    """Count the flows for `depth` steps from each visit's first time on `page`, naming `width` pages a step."""
    ahead = {str(step): nearby("page", step if forward else -step).fill_null(END) for step in range(1, depth + 1)}
    visits = (
        steps.select("visit", pl.col("page").alias("0"), **ahead)
        .filter(pl.col("0") == page)
        .filter(pl.col("visit").is_first_distinct())
    )
    streams = []
    for step in range(1, depth + 1):
        near, far = str(step - 1), str(step)
        visits = visits.filter(pl.col(near) != END)
        common = visits.filter(pl.col(far) != END).group_by(far).len().sort("len", far, descending=[True, False])
        named = pl.col(far).is_in([END, *common[far].head(width)])
        visits = visits.with_columns(pl.when(named).then(far).otherwise(OTHER).alias(far))
        counts = visits.group_by(near, far).len().sort("len", near, far, descending=[True, False, False])
        streams += [Stream(step, *row) for row in counts.iter_rows()]
    return streams
