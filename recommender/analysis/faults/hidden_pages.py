"""Finds pages that few people reach, but that those who do read for long."""

from collections import Counter
from collections.abc import Set

import polars as pl
from msgspec import Struct

from recommender.analysis.faults.evidence import MIN_VISITORS, is_first, wilson_lower_bound

TIMES_USUAL = 2
MAX_REACH = 0.05  # of the site's visitors
_MIN_CLICKS = 2
_MAX_LINKS = 2
_ONE_WAY = 2 / 3


class HiddenPage(Struct, frozen=True):
    page: int
    visitors: int
    reach: float  # their share of all visitors
    seconds: float  # their median stay
    usual_seconds: float  # the same for all pages
    clicks: float  # the median, from the start of the visit
    source: int  # the commonest way in
    by_source: int
    links: int  # the pages that link to it; 0 if the crawl does not say


def hidden_pages(steps: pl.DataFrame, links: Set[tuple[int, int]]) -> list[HiddenPage]:
    """Find the hidden pages. One with no known link to it counts if most of its visitors come from one page."""
    arrivals = steps.filter(is_first("person", "page"))
    usual, everyone = arrivals.select(pl.median("ms"), pl.n_unique("person")).row(0)
    if not usual:
        return []
    pages = (
        arrivals.with_columns(held=pl.col("ms") > TIMES_USUAL * usual)
        .group_by("page")
        .agg(pl.sum("held"), pl.median("ms", "clicks"), visitors=pl.len(), measured=pl.count("ms"))
        .filter(
            pl.col("measured") >= MIN_VISITORS,
            pl.col("visitors") <= MAX_REACH * everyone,
            pl.col("clicks") >= _MIN_CLICKS,
            wilson_lower_bound("held", "measured") > 0.5,
        )
    )
    ways = (
        arrivals.drop_nulls("source")
        .join(pages, on="page", how="semi")
        .group_by("page", "source")
        .len()
        .sort("len", "source", descending=True)
        .unique("page", keep="first")
    )
    found = pages.join(ways, on="page").sort("visitors", "page", descending=[True, False])
    linking = Counter(target for _, target in links)
    return [
        HiddenPage(page, visitors, visitors / everyone, ms / 1000, usual / 1000, clicks, source, count, linking[page])
        for page, visitors, ms, clicks, source, count in found[
            "page", "visitors", "ms", "clicks", "source", "len"
        ].rows()
        if (linking[page] <= _MAX_LINKS if linking[page] else count >= _ONE_WAY * visitors)
    ]
