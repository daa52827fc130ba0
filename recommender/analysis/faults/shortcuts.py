"""Finds pairs of pages that need a direct link, because many people take several clicks between them."""

from collections.abc import Set

import polars as pl
from msgspec import Struct

from recommender.analysis.faults.evidence import MIN_VISITORS, is_first, wilson_lower_bound
from recommender.trails import nearby

LONG_CLICKS = 3
_MAX_CLICKS = 6  # beyond this people are browsing, not searching
_MIN_ON_ROUTE = 5
_MOST = 200


class Shortcut(Struct, frozen=True):
    start: int
    page: int
    visitors: int  # who came the long way
    of: int  # who came from `start` by any way
    route: list[int]  # the commonest long way, from `start` to `page`
    on_route: int


def shortcuts(steps: pl.DataFrame, links: Set[tuple[int, int]]) -> list[Shortcut]:
    """Find the shortcuts worth adding, leaving out pairs of pages that `links` already joins."""
    clicks = pl.col("clicks")
    way = {str(back): nearby("page", -back) for back in range(_MAX_CLICKS, 0, -1)}
    longest_yet = pl.max_horizontal(nearby("ms", -back) for back in range(1, _MAX_CLICKS + 1))
    # A goal holds people longer than any page on the way did. A log has no time for a visit's last page.
    is_goal = (pl.col("ms") > longest_yet).fill_null(nearby("page", 1).is_null())
    arrivals = (
        steps.lazy()
        .filter(clicks <= _MAX_CLICKS + 1)
        .with_columns(**way, start=pl.when(clicks == 0).then("page").forward_fill(), is_goal=is_goal)
        .filter(is_first("person", "page"))
        .filter(clicks.is_between(1, _MAX_CLICKS))
        .with_columns(long=(clicks >= LONG_CLICKS) & pl.col("is_goal"), far=clicks >= LONG_CLICKS)
        .collect()
    )
    pairs = (
        arrivals.group_by("start", "page")
        .agg(visitors=pl.sum("long"), far=pl.sum("far"), of=pl.len())
        .filter(
            pl.col("visitors") >= MIN_VISITORS,
            wilson_lower_bound("far", "of") > 0.5,
            wilson_lower_bound("visitors", "far") > 1 / 3,
        )
        .sort("visitors", "start", "page", descending=[True, False, False])
        .head(_MOST)
    )
    routes = (
        arrivals.filter("long")
        .join(pairs, on=["start", "page"])
        .group_by("start", "page", "visitors", "of", *way)
        .len()
        .filter(pl.col("len") >= _MIN_ON_ROUTE)
        .sort("visitors", "len", "page", *way, descending=True)
    )
    found: dict[int, Shortcut] = {}
    for start, page, visitors, of, *earlier, on_route in routes.iter_rows():
        route = [*(step for step in earlier if step is not None), page]
        # A way that doubles back is long because of a wrong turn, not because the page is deep.
        if page not in found and (start, page) not in links and len(set(route)) == len(route):
            found[page] = Shortcut(start, page, visitors, of, route, on_route)
    return [one for one in found.values() if not any(_is_on_the_way(one, other) for other in found.values())]


def _is_on_the_way(one: Shortcut, other: Shortcut) -> bool:
    return one.start == other.start and one.page in other.route[:-1] and 2 * other.visitors > one.visitors
