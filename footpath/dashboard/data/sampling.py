"""Turns chosen visits into `Trails`, for the analyses that follow each visitor step by step."""

from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.selection import Selection, among
from recommender.catalog.page_index import PageIndex
from recommender.trails import Trails, changes

_COLUMNS = ("visitor", "visit", "time", "page", "previous", "step", "back", "suggested", "crowd", "active_ms")


class Sample(NamedTuple):
    trails: Trails  # with no more columns than its steps need
    every: int  # one visitor in so many is in it


def one_in(selection: Selection, most_views: int) -> int:
    return max(1, -(-selection.size // most_views))


def is_sampled(every: int) -> pl.Expr:
    """Mark the rows of one visitor in so many. Pseudonyms are random already."""
    return pl.col("visitor") % every == 0


def sample(selection: Selection, most_views: int, only: pl.Series | None = None, *, named: bool = True) -> Sample:
    """Take all the chosen views, or those of as many visitors as have about `most_views`.

    With `only`, it is of just those pages, and each that the sample did not see gets one view.
    Unless `named`, its pages are only numbered, which spares indexing the catalog.
    """
    every = one_in(selection, most_views)
    chosen = selection.views.filter(is_sampled(every))
    if only is not None:
        chosen = chosen.filter(among("page", only)).with_columns(pl.when(among("previous", only)).then("previous"))
    views = chosen.select(_COLUMNS).collect()
    order = views.select(pl.arg_sort_by("visitor", maintain_order=True)).to_series()
    views = pl.DataFrame([views.drop_in_place(name).gather(order) for name in _COLUMNS])  # half the memory of a sort
    views = views.with_columns(visit=changes("visit"))
    if only is not None:
        unseen = only.cast(pl.Categorical).to_frame("page").join(views, "page", "anti")
        unseen = unseen.with_columns(visitor=pl.lit(0, pl.UInt64), time=0, crowd=0, visit=True, back=False)
        views = pl.concat([views, unseen.cast({name: views.schema[name] for name in unseen.columns})], how="diagonal")
    urls = pl.concat([views["page"], views["previous"]]).drop_nulls().unique().cast(pl.String)
    pages = PageIndex.of(selection.history.directory.catalog if named else {}, urls)
    numbers = pl.Series(map(pages.merged_numbers().get, urls), dtype=pl.Int32)
    views = views.with_columns(
        *(numbers.gather(views[name].cast(pl.Enum(urls)).to_physical()).alias(name) for name in ("page", "previous")),
        person=pl.col("visitor").rle_id().cast(pl.Int32),
        visit=pl.col("visit").cum_sum().cast(pl.Int32) - 1,
        step=pl.col("step") | pl.col("visit"),
    )
    return Sample(Trails(views, pages), every)
