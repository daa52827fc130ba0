"""Finds pages that people open and at once go back from."""

import polars as pl
from msgspec import Struct

from recommender.analysis.faults.evidence import MIN_VISITORS, is_first, wilson_lower_bound
from recommender.trails import nearby

QUICK_MS = 10_000
_LEAST_SHARE = 0.25
_TIMES_USUAL = 2


class BackOut(Struct, frozen=True):
    page: int
    visitors: int  # who backed out
    of: int  # who came from another page of the site
    usual: float  # that share on the other pages
    seconds: float  # the median stay of those who backed out
    source: int  # where most of them came from


def back_outs(steps: pl.DataFrame) -> list[BackOut]:
    backed = ((pl.col("source") == nearby("page", 1)) & (pl.col("ms") < QUICK_MS)).fill_null(False)
    arrivals = steps.with_columns(backed=backed).filter(is_first("person", "page"), pl.col("source").is_not_null())
    others = (pl.sum("visitors") - pl.col("visitors")) / (pl.sum("of") - pl.col("of")).clip(1)
    pages = (
        arrivals.group_by("page")
        .agg(visitors=pl.sum("backed"), of=pl.len())
        .with_columns(usual=others)
        .filter(
            pl.col("visitors") >= MIN_VISITORS,
            wilson_lower_bound("visitors", "of") > (_TIMES_USUAL * pl.col("usual")).clip(_LEAST_SHARE),
        )
    )
    details = (
        arrivals.filter("backed", pl.col("page").is_in(pages["page"].implode()))
        .group_by("page")
        .agg(seconds=pl.median("ms") / 1000, source=pl.col("source").mode().min())
    )
    found = pages.join(details, on="page").sort("visitors", "page", descending=[True, False])
    return [BackOut(**row) for row in found.iter_rows(named=True)]
