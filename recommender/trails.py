"""From the table of views to visits, trails and traversals, as the arrays that models take."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from recommender.arrays import Flags, Floats, Ints
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.models import interest, patterns
from recommender.models.interest import Ratings
from recommender.models.markov import STEPS, Moves
from recommender.ranking.past import Steps
from recommender.view import VISIT_PAUSE_SECONDS

SUGGESTED_WEIGHT = 0.25  # or suggestions would feed on their own clicks
NO_PAGE = -1
_WEIGHT = pl.when(pl.col("suggested").is_null()).then(1.0).otherwise(SUGGESTED_WEIGHT)


def cut_visits(views: pl.DataFrame) -> pl.DataFrame:
    """Order views by visitor and time, and number their visits from 0 in a `visit` column.

    Where a table gave a view its `visit`, that decides: such a visit survives a pause, and may overlap another.
    """
    given = pl.col("visit")
    paused = given.is_null() & (pl.col("time").diff() > VISIT_PAUSE_SECONDS * 1_000_000)
    order = [pl.col("visitor"), pl.col("time")]
    if views["visit"].count():
        began = pl.when(given.is_null()).then("time").otherwise(pl.col("time").min().over("visitor", "visit"))
        order[1:1] = [began, given]
    begins = _changes("visitor") | _changes("visit") | paused
    return views.sort(order, maintain_order=True).with_columns(visit=_numbered(begins))


@dataclass(frozen=True)
class Trails:
    """The views that teach, ordered by visitor and time.

    `views` keeps the columns that it was given, and gains `visit`, `person` (the visitor, numbered from 0),
    `page` and `source_page` (merged numbers in `pages`) and `step` (false for a reload).
    """

    views: pl.DataFrame
    pages: PageIndex

    @classmethod
    def of(cls, views: pl.DataFrame, catalog: Mapping[str, Page]) -> Self:
        views = cut_visits(views.filter(pl.col("status") < 400))
        pages = PageIndex.of(catalog, [*views["url"].unique(), *views["source"].drop_nulls().unique()])
        urls, merged = pl.Series(pages.urls, dtype=pl.String), pl.Series(pages.merged)
        page, source = (
            pl.col(name).replace_strict(urls, merged, default=NO_PAGE, return_dtype=pl.Int32)
            for name in ("url", "source")
        )
        views = views.with_columns(person=_numbered(_changes("visitor")), page=page, source_page=source)
        return cls(views.with_columns(step=_changes("visit") | _changes("page")), pages)

    def numbers(self, column: str) -> Ints:
        return self.views[column].to_numpy()

    def interest(self, margin: float) -> Floats:
        """The interest of each row of `views`; NaN is unknown."""
        active_ms, scrolls, copies = (
            self.views[name].cast(pl.Float64).to_numpy() for name in ("active_ms", "scrolls", "copies")
        )
        return interest.of_views(self.numbers("person"), self.numbers("page"), active_ms, scrolls, copies, margin)

    def ratings(self, margin: float) -> Ratings:
        return interest.ratings(
            self.numbers("person"), self.numbers("page"), self.interest(margin), self.numbers("time")
        )

    def patterns(self, path_min_pages: int) -> pl.DataFrame:
        """A row for each visit: `visit`, `visitor`, `person`, and a count for each pattern."""
        steps = self._steps
        counts = patterns.of_visits(steps["visit"].to_numpy(), steps["page"].to_numpy(), path_min_pages)
        visits = steps.filter(_changes("visit")).select("visit", "visitor", "person")
        return visits.with_columns(map(pl.Series, patterns.PatternCounts._fields, counts.T))

    def groups(self, path_min_pages: int) -> Ints:
        """Each person's index in `patterns.GROUPS`."""
        visits = self.patterns(path_min_pages)
        return patterns.groups(visits["person"].to_numpy(), visits.select(patterns.PatternCounts._fields).to_numpy())

    def visitors(self) -> tuple[Ints, Flags]:
        """Each person's pseudonym, in rising order, and whether they are remembered."""
        people = self.views.group_by("visitor").agg(pl.col("remembered").any()).sort("visitor")
        return people["visitor"].to_numpy(), people["remembered"].to_numpy()

    def audience(self) -> Floats:
        """The number of visitors of each page, by the weight of their first view of it."""
        firsts = self._steps.unique(["person", "page"], keep="first").select("page", weight=_WEIGHT)
        return np.bincount(firsts["page"].to_numpy(), firsts["weight"].to_numpy(), len(self.pages.urls)).astype(float)

    def exits(self) -> Floats:
        """The number of visitors who ended a visit on each page, or went back from it."""
        ends = pl.col("visit").ne_missing(pl.col("visit").shift(-1)) | pl.col("back").shift(-1)
        pages = self._steps.filter(ends).unique(["person", "page"])["page"].to_numpy()
        return np.bincount(pages, minlength=len(self.pages.urls)).astype(float)

    def traversals(self) -> Moves:
        """Steps from the page that a view came from, where that is known, else from the previous view."""
        return self._moves(_source())

    def steps(self) -> Steps:
        """The trails as the ranker takes them."""
        source = pl.when(~pl.col("back") & (_source() != pl.col("page"))).then(_source()).otherwise(NO_PAGE)
        steps = self._steps.with_columns(source=source, weight=_WEIGHT)
        return Steps(*(steps[name].to_numpy() for name in Steps._fields))

    def arrivals(self) -> Moves:
        """Where visitors were really seen a few steps after a page, which a chain of traversals does not prove."""
        moves = [self._moves(_earlier_page(steps)) for steps in range(2, STEPS + 1)]
        return Moves(*(np.concatenate(parts) for parts in zip(*moves, strict=True)))

    @cached_property
    def _steps(self) -> pl.DataFrame:
        columns = "visitor", "person", "visit", "time", "page", "source_page", "back", "suggested"
        return self.views.select(columns).filter(self.views["step"])

    def _moves(self, source: pl.Expr) -> Moves:
        moves = self._steps.with_columns(source=source, weight=_WEIGHT)
        moves = moves.filter(~pl.col("back"), pl.col("source") != pl.col("page"))
        return Moves(*(moves[name].to_numpy() for name in ("person", "source", "page", "weight")))


def _source() -> pl.Expr:
    known = pl.col("source_page")
    return pl.when(known != NO_PAGE).then(known).otherwise(_earlier_page(1))


def _earlier_page(steps: int) -> pl.Expr:
    return pl.when(pl.col("visit").shift(steps) == pl.col("visit")).then(pl.col("page").shift(steps))


def _changes(column: str) -> pl.Expr:
    return pl.col(column).ne_missing(pl.col(column).shift())


def _numbered(begins: pl.Expr) -> pl.Expr:
    return begins.cum_sum().cast(pl.Int32) - 1
