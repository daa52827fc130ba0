"""Finds the views of a log that the tracker covered, so that none is counted twice.

Where the tracker kept up with the log, Footpath stood in front of the site, and the whole period is covered: those who
are missing from it opted out or ran no script. Elsewhere, as in an operator's trial or on a very quiet site, each
tracked view covers only its own line.
"""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.columns import unpacked
from recommender.store.views.table import opened
from recommender.urls import MASK
from recommender.view import DAY_US, SECOND_US, VISIT_PAUSE_SECONDS

_LONGEST_DELAY = 60 * SECOND_US  # between a request and its view, with a slow page or two clocks
_USUAL_DELAY = 5 * SECOND_US
_MOST_MISSED = 8  # visits in a row. After more, or a day without a tracked view, Footpath is taken to have been off.
_LEAST_SHARE = 1 / 3  # tracked views to logged ones, in a covered period
_MANY_VISITORS = 5  # no trial has so many in one day
_MOST_ROUNDS = 20
_COLUMNS = ("time", "url", "visitor")


class Coverage:
    """The views that the tracker has stored for a site, to match a log against."""

    def __init__(self, site: SiteStore) -> None:
        self.site = site

    @cached_property
    def reported(self) -> pl.DataFrame:
        """The views that the tracker reported, with their `view` ids."""
        return opened(self.site).reported(["view", *_COLUMNS])

    @cached_property
    def _tracked(self) -> pl.DataFrame:
        # An imported export holds tracked views too. Only the tracker measures scrolling.
        wanted = (block for block in blocks.of_site(self.site) if block.kind == "views")
        exports = (views.drop_nulls("scrolls") for _, views in unpacked(self.site, wanted, [*_COLUMNS, "scrolls"]))
        return pl.concat(views.select(_COLUMNS) for views in (self.reported, *exports)).sort("time")

    def covered(self, shards: Sequence[pl.LazyFrame]) -> pl.Series:
        """Return the `view` ids of those of a log's views that the tracker covered."""
        if not shards or (tracked := self._tracked).is_empty():
            return pl.Series("view", dtype=pl.Binary)
        near = pl.col("time").is_between(tracked["time"][0] - _LONGEST_DELAY, tracked["time"][-1] + _LONGEST_DELAY)
        names = pl.col("url").hash(), pl.col("url").str.extract("^/(?:[^/?#]*/)?", 0).hash().alias("folder")
        logged = pl.concat(one.filter(near).select("view", "time", "visitor", *names).collect() for one in shards)
        if (logged := logged.sort("time", "view")).is_empty():
            return logged["view"]
        periods = _periods(tracked, logged)
        within = logged.join_asof(periods, left_on="time", right_on="first")["last"] >= logged["time"]
        # The log has a page's name before masking, and without the route after its `#`.
        views = tracked.select("time", *names, renamed=pl.col("url").str.contains(f"{MASK}|#"))
        views, left = _unmatched(views, logged, "url", _LONGEST_DELAY)
        _, left = _unmatched(views.filter("renamed"), left, "folder", _USUAL_DELAY)
        return logged["view"].filter(within.fill_null(False) | ~logged["view"].is_in(left["view"].implode()))


def _periods(tracked: pl.DataFrame, logged: pl.DataFrame) -> pl.DataFrame:
    """Return the `first` and `last` time of each period in which the tracker kept up with the log."""
    time = pl.col("time")
    visit = pl.struct("visitor", time // (VISIT_PAUSE_SECONDS * SECOND_US))
    gaps = logged.group_by(row=pl.lit(tracked["time"].search_sorted(logged["time"], "right")))
    views = tracked.with_row_index("row").join(gaps.agg(visits=visit.n_unique(), lines=pl.len()), "row", "left")
    views = views.sort("row").fill_null(0)
    begins = ((pl.col("visits") > _MOST_MISSED) | (time.diff() > DAY_US)).fill_null(True)
    views = views.with_columns(period=begins.cum_sum(), lines=pl.when(~begins).then("lines"), day=time // DAY_US)
    is_busy = pl.col("visitor").n_unique() >= _MANY_VISITORS
    periods = (
        views.with_columns(is_busy=is_busy.over("period", "day"))
        .group_by("period", maintain_order=True)
        .agg(pl.any("is_busy"), first=time.min(), last=time.max(), share=pl.len() / pl.sum("lines"))
    )
    return periods.filter("is_busy", pl.col("share") >= _LEAST_SHARE).select("first", "last")


def _unmatched(views: pl.DataFrame, lines: pl.DataFrame, by: str, delay: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Pair each tracked view with the nearest free line, and return those of both that are left."""
    views = views.with_row_index("row")
    for _ in range(_MOST_ROUNDS):
        pairs = views.join_asof(lines, on="time", by=by, strategy="nearest", tolerance=delay, check_sortedness=False)
        if (pairs := pairs.drop_nulls("view").unique("view", keep="first")).is_empty():
            break
        views = views.join(pairs, "row", "anti", maintain_order="left")
        lines = lines.join(pairs, "view", "anti", maintain_order="left")
    return views.drop("row"), lines
