"""Turns chosen visits into `Trails`, for the analyses that follow each visitor step by step."""

from typing import NamedTuple

import numpy as np
import polars as pl

from footpath.dashboard.data.period import SECOND, Period
from footpath.dashboard.data.selection import Portion, Selection
from recommender.arrays import Flags, Ints
from recommender.catalog.page_index import PageIndex
from recommender.trails import Trails, changes

_COLUMNS = ("person", "visit", "second", "page", "previous", "step", "back", "suggested", "crowd", "active_ms")


class Sampled(NamedTuple):
    trails: Trails  # with no more columns than its steps need. Pages are numbered afresh.
    every: int  # one visitor in so many is in it


def one_in(selection: Selection, most_views: int) -> int:
    return max(1, -(-selection.size // most_views))


def sampled(period: Period, every: int) -> Flags:
    """Mark the visits of one visitor in so many."""
    chosen: Flags = period.visits["person"].to_numpy() % every == 0
    return chosen


def sample(selection: Selection, most_views: int, only: Ints | None = None) -> Sampled:
    """Take all the chosen views, or those of as many visitors as have about `most_views`.

    With `only`, it is of just those pages, and each that the sample did not see gets one view.
    """
    every, history = one_in(selection, most_views), selection.history
    pages_known = np.arange(history.names.pages.height)
    wanted = np.isin(pages_known, pages_known if only is None else only, kind="table")

    def of(portion: Portion) -> pl.DataFrame:
        period = portion.period
        views = portion.where(period.per_view(sampled(period, every)) & wanted.take(period.views.array("page")))
        found = views.views(*_COLUMNS)
        previous = pl.when(pl.Series(wanted).gather(found["previous"])).then("previous")
        return found.with_columns(previous, visit=changes("visit"))

    views = pl.concat(map(of, selection.portions))
    used = np.zeros(history.names.pages.height, bool)
    used[views["page"].to_numpy()] = True
    if only is not None and len(missing := only[~used[only]]):
        lone = pl.DataFrame({"page": missing}, views.select("page").schema)
        lone = lone.with_columns(person=0, second=0, crowd=0, visit=True, back=False)
        views, used[missing] = (
            pl.concat([views, lone.cast({name: views.schema[name] for name in lone.columns})], how="diagonal"),
            True,
        )
    used[views["previous"].drop_nulls().to_numpy()] = True
    urls = history.names.pages["url"].filter(pl.Series(used)).to_list()
    pages = PageIndex.of(history.directory.catalog, urls)
    numbers, anew = pages.merged_numbers(), np.zeros(len(used), np.int32)
    anew[used] = [numbers[url] for url in urls]
    present = np.zeros(history.names.people.height, bool)
    present[views["person"].to_numpy()] = True
    person = pl.Series(present.cumsum(dtype=np.int32) - 1).gather(views["person"])
    views = views.with_columns(
        *(pl.Series(name, anew).gather(views[name]) for name in ("page", "previous")),
        person=person,
        visitor=person,
        visit=pl.col("visit").cum_sum().cast(pl.Int32) - 1,
        step=pl.col("step") | pl.col("visit"),
        time=pl.col("second") * SECOND,
    )
    return Sampled(Trails(views.drop("second"), pages), every)
