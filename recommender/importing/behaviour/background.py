"""Finds the requests that a page made by itself: calls from its scripts, and prefetches.

They follow their referrer sooner than a reader can, or are too small for a page. They are not shown, so nothing has
them as its referrer.
"""

import polars as pl

from recommender.importing.behaviour.clues import Clues

_HASTY = 3_000_000  # microseconds after the referrer was asked for
_MANY = 10
_SMALL = 10  # times smaller than the referrer
_TINY = 1000  # bytes, if that is also small beside the referrer
_TINIEST = 200  # where the referrer's size is unknown, or the address is like a page's
_BURST = 3  # pages that are asked for hastily from one view
_IN_ONE_SECOND = 4  # at any time, as when links scroll into sight


def with_delays(views: pl.DataFrame, clues: Clues) -> pl.DataFrame:
    """Add to some visitors' requests, which are in order of time, what `shapes_in` and `is_background` need."""
    referrers = clues.referrers
    earlier = views.select("visitor", came="asked", since="time", size_before="size")
    views = views.join_asof(
        earlier, left_on="time", right_on="since", by=["visitor", "came"], coalesce=False, check_sortedness=False
    )
    shown = referrers["came"].unique().implode()
    opened = referrers.select(pl.col("came") ^ pl.col("who")).to_series().implode()
    has_sizes = (pl.col("size") > 0) | (pl.col("size_before") > 0)
    room = pl.when(pl.any_horizontal("echo", "hinted", "queried")).then(pl.col("size_before") // _SMALL)
    return views.with_columns(
        hasty=((pl.col("time") - pl.col("since") <= _HASTY) & (pl.col("came") != pl.col("asked"))).fill_null(False),
        small=(pl.col("size") < pl.col("size_before") // _SMALL).fill_null(False),
        tiny=pl.when(has_sizes).then(pl.col("size") <= pl.coalesce(room.clip(0, _TINY), _TINIEST)),
        shown=pl.col("asked").is_in(shown) | pl.col("listed"),
        # If the referrer has files that name it, a page that was shown would have had some too.
        telling=pl.col("came").is_in(clues.with_files.implode()).fill_null(False),
        opened=(pl.col("asked") ^ pl.col("who")).is_in(opened),
    ).drop("size_before")


def shapes_in(views: pl.DataFrame) -> pl.DataFrame:
    """Count the signs of a script for each shape of address. The counts of several tables may be added."""
    signs = pl.col("hasty", "shown", "small", "tiny", "telling", "echo", "queried", "hinted")
    return views.drop_nulls("shape").group_by("shape").agg(signs.sum(), requests=pl.len())


def background_shapes(counts: list[pl.DataFrame]) -> pl.Series:
    """Return the shapes of address that only scripts ask for."""
    shapes = pl.concat(counts).group_by("shape").sum()
    requests = pl.col("requests")

    def mostly(sign: str, share: float = 0.8) -> pl.Expr:
        return pl.col(sign) >= requests * share

    # People are quick now and then, so it takes a second sign. A slow page delays its scripts, so some may be late.
    is_hasty = mostly("hasty") | (((requests >= _MANY) | mostly("echo")) & mostly("hasty", 0.5))
    is_odd = mostly("echo") | mostly("hinted") | mostly("small")
    lacks_files = mostly("telling") & ((requests > 1) | mostly("queried"))
    # A widget may call back after many seconds. Its answer has no room for a page.
    is_callback = mostly("tiny") & (
        mostly("echo") | mostly("hinted") | lacks_files | (mostly("small") & ~mostly("queried", 0.2))
    )
    return shapes.filter(~mostly("shown", 0.2) & ((is_hasty & (is_odd | lacks_files)) | is_callback))["shape"]


def is_background(shapes: pl.Series) -> pl.Expr:
    by_script = pl.col("shape").is_in(shapes.implode()) & pl.col("came").is_not_null() & ~pl.col("shown")
    pages = pl.col("asked").n_unique()
    at_once = pl.col("hasty") & (pages.over("visitor", "came", "since", "hasty") >= _BURST)
    in_sight = pl.col("since").is_not_null() & (
        pages.over("visitor", "came", pl.col("time") // 1_000_000) >= _IN_ONE_SECOND
    )
    # A prefetched page that was then opened shows as a referrer, and this request is all that the log has of it.
    return ((by_script | ((at_once | in_sight) & ~pl.col("opened"))) & ~pl.col("certain")).fill_null(False)
