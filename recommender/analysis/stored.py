"""Converts between the view log and a `TrailSet`, with links, viewing times and the features of each visit."""

import numpy as np
import polars as pl

from recommender.analysis.source import NO_LINK, TrailSet
from recommender.analysis.topics import folder
from recommender.arrays import Floats
from recommender.models import patterns
from recommender.store.views.columns import completed
from recommender.trails import Trails

_ANY_ENDING = r"\.(?:com?\.)?[a-z]{2,3}$"
_REFERRER_KINDS = {
    "search": r"^(?:www\.|[a-z.]*search\.)?(?:google|bing|duckduckgo|yahoo|yandex|baidu|ecosia|qwant|startpage|brave)"
    + _ANY_ENDING,
    "social": r"(?:^|\.)(?:(?:facebook|instagram|linkedin|reddit|twitter|x|youtube|pinterest|tiktok|ycombinator)\.com"
    r"|t\.co|lnkd\.in|bsky\.app)$",
}


def of_views(trails: Trails, path_min_pages: int = 3) -> TrailSet:
    """Make a trail of each visit."""
    steps = trails.views.filter("step")
    pages, states = np.unique(steps["page"].to_numpy(), return_inverse=True)
    names = [trails.pages.urls[page] for page in pages.tolist()]
    starts = np.append(np.unique(steps["visit"].to_numpy(), return_index=True)[1], steps.height)

    links = (steps["link"].rank("dense").cast(pl.Int32) - 1).fill_null(NO_LINK).to_numpy()
    link_ids = steps["link"].drop_nulls().unique().sort().to_list()
    entries = [folder(names[state]) for state in states[starts[:-1]].tolist()]
    features = _features(steps[starts[:-1]], entries, trails, path_min_pages)
    people = steps["person"].to_numpy()[starts[:-1]]
    seconds = viewing_ms(trails.views) / 1000
    return TrailSet(
        states.astype(np.int32), starts, names, links, seconds, features, link_ids=link_ids, visitors=people
    )


def viewing_ms(views: pl.DataFrame) -> Floats:
    """Return each step's viewing time, or NaN. A reload adds its time to the step that it repeats."""
    step, active_ms = views["step"].to_numpy().cumsum(), views["active_ms"]
    is_measured = np.bincount(step, active_ms.is_not_null().to_numpy()) > 0
    return np.where(is_measured, np.bincount(step, active_ms.fill_null(0).to_numpy()), np.nan)[1:]


def _features(firsts: pl.DataFrame, entries: list[str], trails: Trails, path_min_pages: int) -> pl.DataFrame:
    began, host = pl.from_epoch("time", "us"), pl.col("referrer")
    groups = trails.groups(path_min_pages)[firsts["person"].to_numpy()].tolist() if firsts.height else []
    kinds = (pl.when(host.str.contains(pattern)).then(pl.lit(kind)) for kind, pattern in _REFERRER_KINDS.items())
    return firsts.select(
        device=pl.col("device").fill_null("unknown"),
        hour=began.dt.hour(),
        weekday=began.dt.strftime("%A"),
        entry=pl.Series(entries, dtype=pl.String),
        referrer=pl.coalesce(*kinds, pl.when(host.is_null()).then(pl.lit("direct")).otherwise(pl.lit("other site"))),
        pattern=pl.Series([patterns.GROUPS[group] for group in groups], dtype=pl.String),
    )


def as_views(trails: TrailSet) -> Trails:
    """Turn a file's trails into views, with one visitor for each trail, for the code that needs views."""
    views = pl.DataFrame(
        {
            "visitor": trails.owners,
            "time": np.arange(len(trails.states)),
            "url": pl.Series(trails.names, dtype=pl.String).gather(trails.states),
        }
    )
    return Trails.of(completed(views), {})
