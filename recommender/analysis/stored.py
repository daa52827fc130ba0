"""Converts between the view log and a `TrailSet`, with links, viewing times and the features of each visit."""

import numpy as np
import polars as pl

from recommender.analysis.channels import with_channels
from recommender.analysis.source import NO_LINK, TrailSet
from recommender.analysis.topics import entries
from recommender.arrays import Floats
from recommender.models import patterns
from recommender.store.views.columns import completed
from recommender.trails import Trails

_OF_STEPS = ("visitor", "time", "visit", "url", "source", "link", "status", "back", "suggested", "crowd", "active_ms")
_OF_CHANNELS = ("referrer", "utm_source", "utm_medium", "campaign")
COLUMNS = (*_OF_STEPS, *_OF_CHANNELS, "device")  # all that the analyses need of a view


def of_views(trails: Trails, path_min_pages: int = 3, time_zone: str = "UTC") -> TrailSet:
    """Make a trail of each visit. Its hour and weekday are those of `time_zone`."""
    steps = trails.views.filter("step")
    pages, states = np.unique(steps["page"].to_numpy(), return_inverse=True)
    names = [trails.pages.urls[page] for page in pages.tolist()]
    starts = np.append(np.unique(steps["visit"].to_numpy(), return_index=True)[1], steps.height)

    links = (steps["link"].rank("dense").cast(pl.Int32) - 1).fill_null(NO_LINK).to_numpy()
    link_ids = steps["link"].drop_nulls().unique().sort().to_list()
    entry = pl.Series(entries(names), dtype=pl.String).gather(states[starts[:-1]])
    began = pl.from_epoch("time", "us").dt.replace_time_zone("UTC").dt.convert_time_zone(time_zone)
    firsts = steps[starts[:-1]].with_columns(entry=entry, began=began)
    features = _features(firsts, trails, path_min_pages)
    people, days = firsts["person"].to_numpy(), firsts["began"].dt.date().to_physical().to_numpy()
    seconds = viewing_ms(trails.views) / 1000
    return TrailSet(
        states.astype(np.int32), starts, names, links, seconds, features, link_ids=link_ids, visitors=people, days=days
    )


def viewing_ms(views: pl.DataFrame) -> Floats:
    """Return each step's viewing time, or NaN. A reload adds its time to the step that it repeats."""
    step, active_ms = views["step"].to_numpy().cumsum(), views["active_ms"]
    is_measured = np.bincount(step, active_ms.is_not_null().to_numpy()) > 0
    return np.where(is_measured, np.bincount(step, active_ms.fill_null(0).to_numpy()), np.nan)[1:]


def _features(firsts: pl.DataFrame, trails: Trails, path_min_pages: int) -> pl.DataFrame:
    began = pl.col("began")
    groups = trails.groups(path_min_pages)[firsts["person"].to_numpy()].tolist() if firsts.height else []
    channels = with_channels(firsts.select(_OF_CHANNELS))["channel"]
    return firsts.select(
        device=pl.col("device").fill_null("unknown"),
        hour=began.dt.hour(),
        weekday=began.dt.strftime("%A"),
        entry="entry",
        referrer=channels.str.to_lowercase().replace("referral", "other site"),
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
