"""Counts visitors, visits and views: in all, over time, for each page, and by the values of a filter."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from footpath.dashboard.data.filters import FILTERS
from footpath.dashboard.data.partition import ACTIVE_MS
from footpath.dashboard.data.selection import Selection, among, fetch
from footpath.dashboard.data.span import Span

_OF_VIEWS = {"views": pl.len(), "active_time": ACTIVE_MS.mean() / 1000, "scroll_depth": pl.mean("depth") / 100}
_OF_VISITS = {
    "visitors": pl.n_unique("visitor"),
    "visits": pl.len(),
    "bounce_rate": (pl.col("steps") == 1).mean(),
    "visit_length": pl.mean("length_ms") / 1000,
}


def totals(selection: Selection) -> dict[str, Any]:
    """Return the figures of all the chosen visits, and how many of them are of each kind that needs a note."""
    visits = selection.visits.select(pl.sum("estimated", "anonymous", "actions_known"), **_OF_VISITS)
    return visits.collect().hstack(selection.views.select(**_OF_VIEWS).collect()).row(0, named=True)


def over_time(selection: Selection, span: Span, page: str | None = None) -> pl.DataFrame:
    """Return the `start` and the figures of each of the span's units. Of one page, those are only of its views."""
    starts = pl.Series("start", span.starts(until=selection.history.newest))

    def start_of(time: str) -> pl.Expr:
        return pl.col(time).map_batches(
            lambda times: starts.gather(starts.search_sorted(times, "right") - 1), pl.Int64, is_elementwise=True
        )

    views = selection.views.filter(page is None or pl.col("page") == page).with_columns(start=start_of("time"))
    rows = starts.to_frame().lazy().join(views.group_by("start").agg(**_OF_VIEWS), "start", "left")
    if page is None:
        # A visit counts in the unit in which it began, and in each later one in which it has a view.
        begun = selection.visits.filter(pl.col("began") >= selection.start).with_columns(start=start_of("began"))
        later = views.filter(pl.col("began") < pl.col("start")).select("visit", "start").unique().collect()
        longer = selection.tables.visits.filter(among("visit", later["visit"])).join(later.lazy(), "visit")
        visits = pl.concat([begun, longer])
        rows = rows.join(visits.group_by("start").agg(**_OF_VISITS), "start", "left")
    return rows.with_columns(pl.col(pl.UInt32).fill_null(0)).sort("start").collect()


def by_page(selection: Selection, page: str | None = None) -> pl.LazyFrame:
    """Return the figures of each `url`, or of one, the most visited first."""
    pages = (
        selection.views.filter(page is None or pl.col("page") == page)
        .group_by(url="page")
        .agg(
            visitors=pl.n_unique("visitor"),
            entries=(pl.col("row") == 0).sum(),
            exits=pl.sum("is_exit"),
            arrivals=pl.sum("step"),
            interest=pl.mean("interest") / 10,
            **_OF_VIEWS,
        )
    )
    return pages.cast({"url": pl.String}).sort("visitors", "views", "url", descending=[True, True, False])


def breakdowns(
    selection: Selection, filters: Iterable[str], converts: pl.Expr | bool = False, revenue: pl.Expr | None = None
) -> dict[str, pl.DataFrame]:
    """For each filter, return its `value`s with `visits`, `bounce_rate`, `visit_length` and `converted`, most first.

    They have `revenue` too, if that of a visit is given. A row's figure is what filtering by that row gives.
    """
    chosen = [FILTERS[name] for name in filters]
    outcomes = {"converted": converts} | ({} if revenue is None else {"revenue": revenue})
    visits = selection.visits.with_columns(**outcomes)
    done = selection.tables.actions.filter(pl.col("kind") != "clicks").select("visit", "kind", "name").unique()
    sums = {"visits": pl.len(), "bounces": (pl.col("steps") == 1).sum(), "timed": pl.count("length_ms")}
    found = {}
    for table, rows in {"visits": visits, "actions": visits.join(done, "visit")}.items():
        if not (own := [one for one in chosen if one.table == table]):
            continue
        # One pass for all the filters, which leaves a small table.
        columns = {name for one in own for name in one.value.meta.root_names()}
        counted = fetch(rows.group_by(columns).agg(pl.sum("length_ms", *outcomes), **sums))
        for one in own:
            values = counted.group_by(value=one.value).agg(pl.exclude(columns).sum()).drop_nulls("value")
            # Filters ignore case, so spellings are one row, under the commonest.
            key = pl.col("value") if one.is_page else pl.col("value").str.to_lowercase()
            values = _most_first(values).group_by(key=key).agg(pl.first("value"), pl.exclude("value").sum())
            found[one.name] = _most_first(values).select(
                "value",
                "visits",
                bounce_rate=pl.col("bounces") / pl.col("visits"),
                visit_length=(pl.col("length_ms") / pl.col("timed") / 1000).fill_nan(None),
                **{name: name for name in outcomes},
            )
    return found


def _most_first(values: pl.DataFrame) -> pl.DataFrame:
    return values.sort("visits", "value", descending=[True, False])
