"""Joins each impression with what came of it, for the learner and the dashboard alike."""

from collections.abc import Callable, Collection, Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from recommender import impressions
from recommender.dimensions.targets import TargetPatterns
from recommender.dimensions.texts import event_name
from recommender.impressions import PLACES, name_key
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.results import Outcomes
from recommender.sections import LABELS, SECTION_IDS
from recommender.sections.for_you import ForYou
from recommender.sections.next.section import Next
from recommender.settings import Goal
from recommender.trails import TAKEN, WEIGHT_IN_CROWD, Trails
from recommender.urls import PathPatterns
from recommender.view import READ_MS

GOAL_REWARD = 3.0  # of a read that went on to a goal
_MOST_REPEATS = 2  # of one page in one list, that count for one visitor
_BATCH_VIEWS = 100_000
_KEY = ("visit", "source", "page", "section")


def outcomes(views: pl.DataFrame, pages: Mapping[str, int | str], *carried: str) -> pl.DataFrame:
    """Return a row for each impression: `source`, `page`, `section`, `place`, `reason`, `taken`, `read` and `row`.

    `views` are those of `Trails`, and `pages` has the page of each `page_key`: any other is left out. `row` is that of
    the view that took it, and `read` is from 0 to 1. The `carried` columns are of the view that showed it.
    """
    shown = views.select("visit", *carried, source="page", id="impressions").filter(pl.col("id").list.len() > 0)
    shown = shown.with_columns(pl.col("id").cast(pl.List(pl.Categorical))).explode("id")
    items = _parsed(shown["id"].unique(), pages, views.schema["page"])
    shown = shown.join(items, "id", maintain_order="left").drop("id").with_row_index("impression")
    takes = (
        views.lazy()
        .with_columns(row=pl.int_range(pl.len(), dtype=pl.UInt32))
        .filter(TAKEN.is_not_null())
        .select(
            *("visit", "page", "row"),
            source="previous",
            section=pl.col("suggested").cast(pl.Categorical),
            # From half of the time on, a view counts in part, so that no one second decides.
            read=(2 * pl.col("active_ms").cast(pl.Float32) / READ_MS - 1).clip(0, 1).fill_null(1),
        )
        .collect()
    )
    # A visit that saw a suggestion twice and took it once has one success and one failure.
    nth = pl.int_range(pl.len()).over(_KEY).alias("nth")
    wanted = shown.select("impression", *_KEY).join(takes, _KEY, "semi", maintain_order="left").with_columns(nth)
    taken = wanted.join(takes.with_columns(nth), [*_KEY, "nth"]).select("impression", "row", "read")
    shown = shown.join(taken, "impression", "left", maintain_order="left").drop("impression")
    return shown.with_columns(pl.col("read").fill_null(0), taken=pl.col("row").is_not_null())


def _parsed(ids: pl.Series, pages: Mapping[str, int | str], page_type: pl.DataType) -> pl.DataFrame:
    sections, reasons = ({name_key(name): name for name in names} for names in (SECTION_IDS, reason_names()))
    parts = impressions.PAGE, impressions.PLACE, impressions.SECTION, impressions.REASON
    page, place, section, reason = (ids.cast(pl.String).str.slice(one.start, one.stop - one.start) for one in parts)
    return pl.DataFrame(
        {
            "id": ids,
            "page": pl.Series(map(pages.get, page), dtype=page_type),
            "place": pl.Series(map({name: at for at, name in enumerate(PLACES)}.get, place), dtype=pl.UInt8),
            "section": pl.Series(map(sections.get, section), dtype=pl.Categorical),
            "reason": pl.Series(map(reasons.get, reason), dtype=pl.Categorical),
        }
    ).drop_nulls(["page", "place", "section"])


def reason_names() -> list[str]:
    return [name for name in LABELS if name.startswith("reason_")]


def reaches_a_goal(views: pl.DataFrame, goals: Collection[Goal]) -> pl.Series:
    """Mark the views that are a goal's page, or on which its link was taken or its event sent."""
    pages = PathPatterns([goal.page for goal in goals if goal.page], home_alone=True)
    links = TargetPatterns(goal.link for goal in goals if goal.link)
    events = {event_name(goal.event).lower() for goal in goals if goal.event}
    tests: dict[str, Callable[[str], bool]] = {
        "url": lambda url: url in pages or url in links,
        "targets": links.__contains__,
        "events": lambda name: name.lower() in events,
    }
    found = pl.zeros(views.height, pl.Boolean, eager=True)
    for column, is_wanted in tests.items() if goals else ():
        values = views.select(column).with_row_index()
        values = (values if column == "url" else values.explode(column)).drop_nulls()
        wanted = pl.Series(filter(is_wanted, values[column].unique()), dtype=pl.String)
        found.scatter(values.filter(pl.col(column).is_in(wanted.implode()))["index"], True)
    return found


def rewarded(trails: Trails) -> Outcomes:
    """Return the outcomes of the ranker's lists. The trails' views have `impressions`, and `at_goal` marks goals."""
    views, index = trails.views, trails.pages
    keys = {impressions.page_key(url): page for url, page in index.merged_numbers().items() if index.public[page]}
    # A view has several impressions, so taking all visitors at once would double a fit's memory.
    starts = np.unique(views["person"].search_sorted(views["person"].gather_every(_BATCH_VIEWS), "left"))[1:]
    batches = (views[start:end] for start, end in pairwise([0, *starts.tolist(), views.height]))
    found = pl.concat(_rewards(batch, keys) for batch in batches).sort("time")
    return Outcomes(*(column.to_numpy() for column in found))


def _rewards(views: pl.DataFrame, keys: Mapping[str, int]) -> pl.DataFrame:
    shown = outcomes(views, keys, "person", "time", "crowd").filter(pl.col("section").is_in([Next.ID, ForYou.ID]))
    goal_visit = views.select(pl.when("at_goal").then("visit").backward_fill()).to_series()
    converts = (goal_visit == views["visit"]).gather(shown["row"]).fill_null(False)
    shown = shown.with_columns(
        source=pl.when(pl.col("section") == Next.ID).then("source").otherwise(UNKNOWN),
        reward=pl.col("read") * pl.when(converts).then(GOAL_REWARD).otherwise(1),
    )
    repeats = pl.len().over("person", "source", "page")
    shown = shown.with_columns(weight=WEIGHT_IN_CROWD * (_MOST_REPEATS / repeats).clip(upper_bound=1))
    return shown.select(Outcomes._fields).cast({"weight": pl.Float32, "reward": pl.Float32})
