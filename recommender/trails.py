"""From the table of views to visits, trails and traversals, as the arrays that models take."""

from collections.abc import Iterable, Mapping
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
from recommender.models.markov import Moves
from recommender.ranking.past import Steps
from recommender.ranking.queries import UNKNOWN
from recommender.view import VISIT_PAUSE_SECONDS

SUGGESTED_WEIGHT = 0.25  # or suggestions would feed on their own clicks
GLANCE_MS = 3000  # a view that is shorter was not read, unless the site's views are mostly as short
HALF_CROWD = 4  # halves a view's weight, so that 3 visitors at one address weigh 2.5, 30 weigh 9, and 250 weigh 17
WEIGHT_IN_CROWD = HALF_CROWD / (HALF_CROWD + pl.col("crowd").cast(pl.Float64))
# The section whose suggestion a view took. A reload and Back repeat `suggested`, and take nothing.
TAKEN = pl.when("step", ~pl.col("back")).then("suggested")
_WEIGHT = pl.when(pl.col("suggested").is_null()).then(1.0).otherwise(SUGGESTED_WEIGHT) * WEIGHT_IN_CROWD


def changes(column: str) -> pl.Expr:
    """Whether a row's value differs from that of the row before."""
    return pl.col(column).ne_missing(pl.col(column).shift())


def nearby(column: str, steps: int) -> pl.Expr:
    """The value some rows later in the same visit, or earlier if `steps` is negative."""
    return pl.when(pl.col("visit").shift(-steps) == pl.col("visit")).then(pl.col(column).shift(-steps))


def cut_visits(views: pl.DataFrame, into: str = "visit") -> pl.DataFrame:
    """Order views by visitor and time, and number their visits from 0 in the column `into`.

    Where a table gave a view its `visit`, that decides: such a visit survives a pause, and may overlap another.
    """
    given = pl.col("visit")
    paused = given.is_null() & (pl.col("time").diff() > VISIT_PAUSE_SECONDS * 1_000_000)
    order = [pl.col("visitor"), pl.col("time")]
    if views["visit"].count():
        began = pl.when(given.is_null()).then("time").otherwise(pl.col("time").min().over("visitor", "visit"))
        order[1:1] = [began, given]
    begins = changes("visitor") | changes("visit") | paused
    return views.sort(order, maintain_order=True).with_columns(_numbered(begins).alias(into))


def page_before(page: str, source: pl.Expr) -> pl.Expr:
    """The page that led to a view: its `source` where that is known, else the one before it in the visit.

    So tabs that were opened from a hub all come from the hub. Back repeats the source of the first time, which is
    therefore ignored. It is null for a reload. `page` names a column of URLs or of numbers, and `source` is alike.
    """
    before = pl.coalesce(pl.when(~pl.col("back")).then(source), nearby(page, -1))
    return pl.when(pl.col("step") & (before != pl.col(page))).then(before)


@dataclass(frozen=True)
class Trails:
    """The successful views, ordered by visitor and time.

    `views` keeps the columns that it was given, and gains `visit`, `person` (the visitor, numbered from 0),
    `page` (its merged number in `pages`), `previous` (that of its `page_before`) and `step` (false for a reload).
    """

    views: pl.DataFrame
    pages: PageIndex

    @classmethod
    def of(
        cls, views: pl.DataFrame, catalog: Mapping[str, Page], visited: Iterable[str] | None = None, spare: int = 0
    ) -> Self:
        """With `visited`, the views of a page that is neither there nor in the catalog are left out."""
        views = cut_visits(views.filter(pl.col("status") < 400))
        if visited is None:
            visited = [*views["url"].unique(), *views["source"].drop_nulls().unique()]
        pages = PageIndex.of(catalog, visited, spare)
        used = len(pages.urls) - spare
        urls, merged = pl.Series(list(pages.urls), dtype=pl.String)[:used], pl.Series(pages.merged[:used])
        page, source = (
            pl.when(url.is_not_null()).then(url.replace_strict(urls, merged, default=UNKNOWN, return_dtype=pl.Int32))
            for url in (pl.col("url"), pl.col("source"))
        )
        views = views.with_columns(page=page).with_columns(step=changes("visit") | changes("page"))
        # The step after a page that is left out comes from nowhere, not from the page before that.
        views = views.with_columns(previous=page_before("page", source).replace(UNKNOWN, None))
        if (views["page"] == UNKNOWN).any():
            views = views.filter(pl.col("page") != UNKNOWN).with_columns(
                visit=_numbered(changes("visit")), step=changes("visit") | changes("page")
            )
        return cls(views.with_columns(person=_numbered(changes("visitor"))), pages)

    def numbers(self, column: str) -> Ints:
        return self.views[column].to_numpy()

    def interest(self, margin: float) -> Floats:
        """The interest of each row of `views`; NaN is unknown."""
        active_ms, scrolls, copies = (
            self.views[name].cast(pl.Float64).to_numpy() for name in ("active_ms", "scrolls", "copies")
        )
        person, page = self.numbers("person"), self.numbers("page")
        return interest.of_views(person, page, active_ms, scrolls, copies, margin, self._shares)

    def ratings(self, margin: float) -> Ratings:
        return interest.ratings(
            self.numbers("person"), self.numbers("page"), self.interest(margin), self.numbers("time"), self._shares
        )

    def patterns(self, path_min_pages: int) -> pl.DataFrame:
        """A row for each visit: `visit`, `visitor`, `person`, and a count for each pattern."""
        steps = self._steps
        counts = patterns.of_visits(steps["visit"].to_numpy(), steps["page"].to_numpy(), path_min_pages)
        visits = steps.filter(changes("visit")).select("visit", "visitor", "person")
        return visits.with_columns(map(pl.Series, patterns.PatternCounts._fields, counts.T))

    def groups(self, path_min_pages: int) -> Ints:
        """Each person's index in `patterns.GROUPS`."""
        visits = self.patterns(path_min_pages)
        return patterns.groups(visits["person"].to_numpy(), visits.select(patterns.PatternCounts._fields).to_numpy())

    def visitors(self) -> tuple[Ints, Flags]:
        """Each person's pseudonym, in rising order, and whether they are remembered."""
        people = self.views.group_by("visitor").agg(pl.col("remembered").any()).sort("visitor")
        return people["visitor"].to_numpy(), people["remembered"].to_numpy()

    @cached_property
    def audience(self) -> Floats:
        """The number of visitors of each page, by the weight of their first view of it."""
        firsts = self._steps.unique(["person", "page"], keep="first").select("page", weight=_WEIGHT)
        return np.bincount(firsts["page"].to_numpy(), firsts["weight"].to_numpy(), len(self.pages.urls)).astype(float)

    def exits(self) -> Floats:
        """The number of visitors who ended a visit on each page, or went back from it."""
        ends = pl.col("visit").ne_missing(pl.col("visit").shift(-1)) | pl.col("back").shift(-1)
        pages, shares = (
            self._steps.filter(ends).unique(["person", "page"], keep="first").select("page", share=WEIGHT_IN_CROWD)
        )
        return np.bincount(pages.to_numpy(), shares.to_numpy(), len(self.pages.urls)).astype(float)

    def traversals(self, *, by_link: bool = False) -> Moves:
        """The steps to each page from its `page_before`. Going back is no traversal.

        With `by_link`, only those whose view names its source, and so no page that was typed in.
        """
        is_move = pl.col("step") & ~pl.col("back") & (pl.col("previous") != pl.col("page"))
        moves = self.views.lazy().filter(is_move, pl.col("source").is_not_null() if by_link else True)
        columns = moves.select("person", "previous", "page", weight=_WEIGHT).collect()
        return Moves(*(column.to_numpy() for column in columns))

    def steps(self, margin: float) -> Steps:
        """The trails as the ranker takes them. A step has the time and the interest of its reloads too."""
        measured = self.views.select("active_ms", "step").with_columns(interest=self.interest(margin)).fill_nan(None)
        measured = measured.group_by(pl.col("step").cum_sum(), maintain_order=True).max()
        time, source = pl.col("active_ms"), pl.when(~pl.col("back")).then("previous").fill_null(UNKNOWN)
        # By rank, which suits a site of any pace. A view of the median length counts in full.
        is_glance = time < pl.min_horizontal(GLANCE_MS, time.median() / 2)
        stay = pl.when(is_glance).then(0).otherwise((2 * time.rank() / time.count()).clip(upper_bound=1))
        steps = self._steps.with_columns(measured["active_ms"], measured["interest"].fill_null(np.nan))
        steps = steps.with_columns(source=source, weight=_WEIGHT, stay=stay.fill_null(1).cast(pl.Float32))
        return Steps(*(steps[name].to_numpy() for name in Steps._fields))

    @property
    def _shares(self) -> Floats:
        return self.views.select(WEIGHT_IN_CROWD).to_series().to_numpy()

    @cached_property
    def _steps(self) -> pl.DataFrame:
        columns = "visitor", "person", "visit", "time", "page", "previous", "back", "suggested", "crowd"
        return self.views.select(columns).filter(self.views["step"])


def _numbered(begins: pl.Expr) -> pl.Expr:
    return begins.cum_sum().cast(pl.Int32) - 1
