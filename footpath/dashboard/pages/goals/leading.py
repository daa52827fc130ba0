"""Ranks the pages that lead to a goal. The steps of the goal itself, such as the checkout, are no news and go last."""

import re
from urllib.parse import unquote

import polars as pl

from footpath.dashboard.data.query import Query
from footpath.dashboard.pages.towards import ASSOCIATION, CHANCE, CHANCE_COLUMNS, Aim
from recommender.analysis.faults.evidence import MIN_VISITORS
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.catalog.page import Role
from recommender.urls.vocabulary import any_of

_RANKED = 1000  # of the busiest pages
_NAMED = 3  # of the steps, in the note
# A page is a step if over this share of the converting visits pass through it. A goal may have several forms.
_UNAVOIDABLE, _BY_ROLE = 0.9, {Role.BASKET: 0.0, Role.SERVICE: 0.25}
# The crawler seldom gets into a checkout, so the address has to tell.
_CHECKOUT = re.compile(
    rf"/(?:shopping-?)?{any_of('basket', 'checkout', 'log_in', gap='[-_]?')}(?:\.\w+)?(?:[/?]|$)", re.I
)


def table(query: Query, aim: Aim) -> Table:
    pages = query.cached(("leading pages", aim.name), lambda: _ranked(query, aim))
    rows = [
        (Hyperlink(url, query.link("pages", url=url, towards=aim.name), query.titles.get(url, "")), *figures)
        for url, *figures in query.leading(pages, 10).select("url", *CHANCE, "steps").rows()
    ]
    note = f"The chance that a visit goes on from each page to “{aim.name}”, with its 95% interval. {ASSOCIATION}"
    if steps := [query.named(url) for url in pages.filter("is_step")["url"].head(_NAMED)]:
        note += f" Pages that are only steps on the way come last: {', '.join(steps)}"
        note += " and others." if pages["is_step"].sum() > _NAMED else "."
    return Table(
        "Pages that lead to it",
        [Column("Page"), *CHANCE_COLUMNS, Column("Arrivals", "count")],
        rows,
        note,
        f"No page had {MIN_VISITORS} arrivals before the goal.",
        bars=1,
        total=pages.height,
    )


def _ranked(query: Query, aim: Aim) -> pl.DataFrame:
    busy = aim.chain.moves.group_by("page").agg(pl.sum("steps")).filter(pl.col("steps") >= MIN_VISITORS)
    pages = aim.chain.of_pages(busy.top_k(_RANKED, by=["steps", "page"])["page"].to_list())
    pages = pages.filter(pl.col("chance") < 1).join(aim.goal.passed_through(), "page", "left")
    urls = query.history.pages.gather(pages["page"])
    least = pl.Series([_least_share(query, url) for url in urls], dtype=pl.Float64)
    pages = pages.with_columns(url=urls, is_step=pl.col("converted").fill_null(0) > least * aim.conversions().visits)
    return pages.sort("is_step", "low", "page", descending=[False, True, True])


def _least_share(query: Query, url: str) -> float:
    """Return the share of converting visits above which a page counts as a step."""
    role = page.about.role if (page := query.catalog.get(url)) else Role.PLAIN
    if role is Role.PLAIN and _CHECKOUT.search(unquote(url)):
        role = Role.BASKET
    return _BY_ROLE.get(role, _UNAVOIDABLE)
