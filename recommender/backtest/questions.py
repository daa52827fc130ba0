"""Splitting a site's visits by time, into training views and test questions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from recommender.catalog.page import Page
from recommender.ranking.past import AHEAD
from recommender.trails import GLANCE_MS, Trails

TRAINING_SHARE = 0.8
MAX_QUESTIONS = 5000


class Question(NamedTuple):
    """A visit so far, and what it did next."""

    visitor: int
    trail: list[str]
    answer: str  # the next new page
    later: set[str]  # those two to AHEAD new pages on
    read: set[str]  # those of the next AHEAD that the visitor found without a suggestion, and did not leave at once


def split(views: pl.DataFrame, catalog: Mapping[str, Page]) -> tuple[pl.DataFrame, list[Question]]:
    """Return the older visits' views for training, and questions sampled from the newer visits' steps to a new page."""
    trails = Trails.of(views, catalog)
    if trails.views.is_empty():
        return views, []
    timed = trails.views.with_columns(began=pl.col("time").min().over("visit"))
    starts = timed.unique("visit")["began"].sort()
    cut = starts[int(len(starts) * TRAINING_SHARE)]
    older = timed.filter(pl.col("began") < cut, pl.col("time") <= cut).select(views.columns)

    stayed = (pl.col("active_ms") >= GLANCE_MS).fill_null(True).any().over("visit", "page")
    # A page that was opened from a suggestion is a hit for our list by construction, and for no other.
    newer = timed.filter(pl.col("began") >= cut).with_columns(read=stayed & pl.col("suggested").is_null())
    steps = newer.filter("step").with_row_index("row")
    steps = steps.with_columns(
        first=pl.col("row").min().over("visit"), url=pl.Series(list(trails.pages.urls)).gather(steps["page"])
    )
    new = steps.filter(pl.struct("visit", "page").is_first_distinct()).select(
        "visitor", "first", "row", "url", "read", remaining=pl.int_range(pl.len(), 0, -1).over("visit")
    )
    asked = np.random.default_rng(0).permutation(np.flatnonzero(new["row"] != new["first"]))[:MAX_QUESTIONS]
    urls, new_urls, is_read, questions = steps["url"], new["url"], new["read"], []
    for at, (visitor, first, row, answer, _, remaining) in zip(asked.tolist(), new[asked].rows(), strict=True):
        ahead = new_urls.slice(at, min(remaining, AHEAD)).to_list()
        read = {url for offset, url in enumerate(ahead) if is_read[at + offset]}
        questions.append(Question(visitor, urls[first:row].to_list(), answer, set(ahead[1:]), read))
    return older, questions
