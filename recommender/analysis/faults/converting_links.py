"""Finds links whose takers reach a goal more often than those who take the page's other links.

It goes by what those visitors went on to do, and so assumes nothing of the Markov chain. It is association, not cause.
"""

from statistics import NormalDist

import polars as pl
from msgspec import Struct

from recommender.analysis.faults.evidence import MIN_VISITORS

FALSE_ALARMS = 0.01  # the chance that anything is found where no link differs, shared by all links and goals
TIMES_OTHERS = 1.2


class ConvertingLink(Struct, frozen=True):
    previous: str  # the page that holds it
    link: str | None  # None in a log
    page: str
    visitors: int  # who took it and reached the goal
    of: int
    usual: float  # that share for the page's other links

    @property
    def gain(self) -> float:
        """How many more of its takers reached the goal than the usual share of them."""
        return self.visitors - self.of * self.usual


def converting_links(links: pl.DataFrame, goals: int = 1) -> list[ConvertingLink]:
    """Return the greatest gain first. `links` has all the fields but `usual`, and counts a visitor once to a page."""
    hits, tries = pl.col("visitors"), pl.col("of")
    links = links.with_columns(
        other_hits=hits.sum().over("previous") - hits, others=tries.sum().over("previous") - tries
    )
    links = links.filter(tries >= MIN_VISITORS, pl.col("others") >= MIN_VISITORS)
    least = NormalDist().inv_cdf(1 - FALSE_ALARMS / goals / max(links.height, 1))
    other_hits, others = pl.col("other_hits"), pl.col("others")
    # The G-test, which keeps its level far into the tail where Pearson's does not.
    evidence = 2 * (_fit(hits, tries) + _fit(other_hits, others) - _fit(hits + other_hits, tries + others))
    links = links.with_columns(usual=other_hits / others)
    found = links.filter(hits >= MIN_VISITORS, hits / tries >= TIMES_OTHERS * pl.col("usual"), evidence > least**2)
    rows = found.sort("previous", "page", "link").select(ConvertingLink.__struct_fields__).iter_rows()
    return sorted((ConvertingLink(*row) for row in rows), key=lambda one: -one.gain)


def _fit(hits: pl.Expr, tries: pl.Expr) -> pl.Expr:
    """The log-likelihood of these counts at their own share."""
    return pl.sum_horizontal((part * (part / tries).log()).fill_nan(0) for part in (hits, tries - hits))
