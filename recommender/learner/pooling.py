"""What several people have in common. On a shared proxy, the models and the dashboard get nothing else."""

import polars as pl

from recommender.trails import Trails

MIN_READERS = 3  # with two, each could tell what the other read


def common(trails: Trails) -> pl.DataFrame:
    """Return a row for each person and step that enough people took, and for their other pages that enough read.

    The latter have no `previous`. Only remembered people count, since an anonymous one is someone new each day.
    """

    def is_common(*columns: str) -> pl.Expr:
        return pl.col("person").n_unique().over(columns) >= MIN_READERS

    views = trails.views.filter("step", "remembered").filter(is_common("page"))
    views = views.with_columns(previous=pl.when(~pl.col("back")).then("previous"))
    views = views.with_columns(previous=pl.when(is_common("previous", "page")).then("previous"))
    views = views.unique(["person", "previous", "page"], keep="last", maintain_order=True)
    return views.filter(pl.col("previous").is_not_null() | pl.col("previous").is_null().all().over("person", "page"))


def pooled(trails: Trails) -> pl.DataFrame:
    """Return views in which each row of `common` is a visitor of its own, so that no two can be joined."""
    urls, rows = pl.Series(list(trails.pages.urls), dtype=pl.String), common(trails)
    arrivals = rows.with_columns(
        visitor=pl.int_range(1, pl.len() + 1, dtype=pl.UInt64),
        url=urls.gather(rows["page"]),
        source=urls.gather(rows["previous"]),
        visit=pl.lit(None, pl.Int64),
        remembered=False,
        back=False,
        impressions=pl.lit(None, rows.schema["impressions"]),
    ).drop("page", "previous", "person", "step")
    unknown = {
        name: pl.lit(None, rows.schema[name]) for name in ("source", "suggested", "active_ms", "scrolls", "copies")
    }
    departures = arrivals.drop_nulls("source").with_columns(url="source", time=pl.col("time") - 1, **unknown)
    return pl.concat([departures, arrivals])
