"""Finds the requests that a page made by itself: calls from its scripts, and prefetches.

They follow their referrer sooner than a reader can, or are too small for a page. They are not shown, so nothing has
them as its referrer.
"""

import polars as pl

from recommender.importing.behaviour.clues import Clues

_QUICK = 3_000_000  # microseconds after the referrer was asked for
_MANY = 10
_SMALL = 10  # times smaller than the referrer
_TINY = 1000  # bytes, if that is also small beside the referrer
_TINIEST = 200  # where the referrer's size is unknown, or the address is like a page's
_BURST = 3  # pages that are asked for hastily from one view
_IN_ONE_SECOND = 4  # at any time, as when links scroll into sight


def with_delays(views: pl.DataFrame, clues: Clues) -> pl.DataFrame:
    """Add to some visitors' requests, which are in order of time, what `shapes_in` and `is_background` need."""
    referrers = clues.referrers
    earlier = views.select("visitor", referrer_hash="url_hash", referrer_time="time", size_before="size")
    views = views.join_asof(
        earlier,
        left_on="time",
        right_on="referrer_time",
        by=["visitor", "referrer_hash"],
        coalesce=False,
        check_sortedness=False,
    )
    shown = referrers["referrer_hash"].unique().implode()
    opened = referrers.select(pl.col("referrer_hash") ^ pl.col("client_hash")).to_series().implode()
    has_sizes = (pl.col("size") > 0) | (pl.col("size_before") > 0)
    room = pl.when(pl.any_horizontal("self_query", "api_like", "new_query")).then(pl.col("size_before") // _SMALL)
    return views.with_columns(
        quick=(
            (pl.col("time") - pl.col("referrer_time") <= _QUICK) & (pl.col("referrer_hash") != pl.col("url_hash"))
        ).fill_null(False),
        small=(pl.col("size") < pl.col("size_before") // _SMALL).fill_null(False),
        tiny=pl.when(has_sizes).then(pl.col("size") <= pl.coalesce(room.clip(0, _TINY), _TINIEST)),
        was_shown=pl.col("url_hash").is_in(shown) | pl.col("listed"),
        # If the referrer has files that name it, a page that was shown would have had some too.
        referrer_has_files=pl.col("referrer_hash").is_in(clues.with_files.implode()).fill_null(False),
        opened=(pl.col("url_hash") ^ pl.col("client_hash")).is_in(opened),
    ).drop("size_before")


def shapes_in(views: pl.DataFrame) -> pl.DataFrame:
    """Count the signs of a script for each shape of address. The counts of several tables may be added."""
    signs = pl.col("quick", "was_shown", "small", "tiny", "referrer_has_files", "self_query", "new_query", "api_like")
    return views.drop_nulls("shape").group_by("shape").agg(signs.sum(), requests=pl.len())


def background_shapes(counts: list[pl.DataFrame]) -> pl.Series:
    """Return the shapes of address that only scripts ask for."""
    shapes = pl.concat(counts).group_by("shape").sum()
    requests = pl.col("requests")

    def mostly(sign: str, share: float = 0.8) -> pl.Expr:
        return pl.col(sign) >= requests * share

    # People are quick now and then, so it takes a second sign. A slow page delays its scripts, so some may be late.
    is_quick = mostly("quick") | (((requests >= _MANY) | mostly("self_query")) & mostly("quick", 0.5))
    is_odd = mostly("self_query") | mostly("api_like") | mostly("small")
    lacks_files = mostly("referrer_has_files") & ((requests > 1) | mostly("new_query"))
    # A widget may call back after many seconds. Its answer has no room for a page.
    is_callback = mostly("tiny") & (
        mostly("self_query") | mostly("api_like") | lacks_files | (mostly("small") & ~mostly("new_query", 0.2))
    )
    return shapes.filter(~mostly("was_shown", 0.2) & ((is_quick & (is_odd | lacks_files)) | is_callback))["shape"]


def is_background(shapes: pl.Series) -> pl.Expr:
    by_script = pl.col("shape").is_in(shapes.implode()) & pl.col("referrer_hash").is_not_null() & ~pl.col("was_shown")
    pages = pl.col("url_hash").n_unique()
    at_once = pl.col("quick") & (pages.over("visitor", "referrer_hash", "referrer_time", "quick") >= _BURST)
    in_sight = pl.col("referrer_time").is_not_null() & (
        pages.over("visitor", "referrer_hash", pl.col("time") // 1_000_000) >= _IN_ONE_SECOND
    )
    # A prefetched page that was then opened shows as a referrer, and this request is all that the log has of it.
    return ((by_script | ((at_once | in_sight) & ~pl.col("opened"))) & ~pl.col("is_navigation")).fill_null(False)
