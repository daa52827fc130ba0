"""Finds monitors and scrapers that give a browser's name.

Only the requests that make the pattern are dropped, since people may share the robot's address and agent.
"""

import polars as pl

from recommender.importing.behaviour.evidence import Evidence

_SECOND = 1_000_000
_BEATS = 8  # requests for one address
_SHORTEST_BEAT = 10 * _SECOND
_ON_THE_BEAT = 0.7  # of their gaps
_RUN = 15  # pages
_BRISK = 3 * _SECOND  # for each of them


def monitored(views: pl.DataFrame, *, has_people: bool) -> pl.Series:
    """Return the `row` of each request that repeats like clockwork. `views` are in order of time.

    `has_people` says that the log shows referrers or files for some. A made-up log has neither, and even gaps.
    """
    series = ("visitor", "asked", "came", "referred")
    views = views.with_columns(alone=pl.col("asked").min().over("visitor") == pl.col("asked").max().over("visitor"))
    # To come from a page again and again is to browse, unless the page reloads itself or fetches what is never shown.
    unprompted = pl.col("came").is_null() | (pl.col("came") == pl.col("asked")) | (pl.col("telling") & ~pl.col("shown"))
    views = views.filter(pl.len().over(series) >= _BEATS, unprompted, pl.col("alone") | has_people)
    views = views.with_columns(gap=pl.col("time").diff().over(series))
    beat = pl.col("gap").median().over(series)
    on_beat = (pl.col("gap") - beat).abs() <= (beat / 10).clip(_SECOND, 30 * _SECOND)
    views = views.with_columns(on_beat=on_beat & (beat >= _SHORTEST_BEAT))
    views = views.with_columns(starts=pl.col("on_beat").shift(-1).over(series))
    # A person opened the page that then reloads itself, if a link led there or they read other pages too.
    by_hand = pl.col("came").is_null() & pl.col("referred").fill_null(~pl.col("alone"))
    is_regular = pl.col("on_beat").mean().over(series) >= _ON_THE_BEAT
    return views.filter(is_regular, pl.col("on_beat") | (pl.col("starts") & ~by_hand))["row"]


def scraped(views: pl.DataFrame, evidence: Evidence, *, has_people: bool) -> pl.Series:
    """Return the `row` of each request in a long, fast run over different pages that no browser would leave."""
    views = views.filter(pl.len().over("visitor") >= _RUN, has_people).sort("visitor", maintain_order=True)
    # Those with and without a referrer are looked at apart, so that a person is not part of a scraper's run.
    views = views.with_columns(linked=pl.col("referred").fill_null(False)).sort(
        "visitor", "linked", maintain_order=True
    )
    time, same = pl.col("time"), pl.struct("visitor", "linked").rle_id()
    begins = (same.shift(1 - _RUN) == same) & (time.shift(1 - _RUN) - time <= _RUN * _BRISK)
    views = views.with_columns(fast=begins.fill_null(False).cast(pl.UInt8).rolling_max(_RUN, min_samples=1) > 0)
    views = views.filter("fast").with_columns(run=((same.diff() != 0) | (time.diff() > _RUN * _BRISK)).cum_sum())
    pages, seconds = pl.len().over(run := pl.col("run").fill_null(0)), (time.max() - time.min()).over(run) / _SECOND
    bare = ~pl.col("who").is_in(evidence.loaders.implode()) & (len(evidence.loaders) > 0)
    seldom_shown = pl.col("opened").mean().over(run) < 0.2
    # A browser with a warm cache loads no files either, but cannot open a page a second for long.
    is_robot = (
        pl.when(pl.col("linked"))
        .then(bare & (seconds <= pages))
        .when(pl.col("referred").is_null())
        .then(bare)
        .otherwise(seldom_shown | (pages >= 2 * _RUN))
    )
    is_varied = pl.col("asked").n_unique().over(run) >= 0.8 * pages
    return views.filter(is_robot, is_varied, ~(seldom_shown & pl.col("opened") & ~bare))["row"]
