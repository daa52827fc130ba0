"""Finds the periods that the tracker covered, so that a log of the same hours is not counted twice."""

from functools import cached_property

import numpy as np
import polars as pl

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks
from recommender.store.views.columns import unpacked
from recommender.store.views.table import opened
from recommender.view import VISIT_PAUSE_SECONDS

_SECOND = 1_000_000
# A quiet site has no view for hours. After a day without one, Footpath is taken to have been off.
_LONGEST_QUIET = 86_400 * _SECOND
_LEAD = 5 * _SECOND  # a request is logged a moment before its page shows
_TAIL = VISIT_PAUSE_SECONDS * _SECOND


class Coverage:
    def __init__(self, site: SiteStore) -> None:
        self.site = site

    @cached_property
    def reported(self) -> pl.DataFrame:
        """The `view` id and `time` of each view that the tracker reported."""
        return opened(self.site).reported(["view", "time"])

    @cached_property
    def _tracked(self) -> np.ndarray:
        # An imported export holds tracked views too. Only the tracker measures scrolling.
        exports = unpacked(self.site, (block for block in blocks.of_site(self.site) if block.kind == "views"))
        times = [views.filter(pl.col("scrolls").is_not_null())["time"] for _, views in exports]
        return pl.concat([self.reported["time"], *times]).sort().to_numpy()

    def covers(self, times: pl.Series) -> pl.Series:
        """Tell for each time whether the tracker was running then."""
        far = 1 << 60
        tracked, asked = np.concatenate([[-far], self._tracked, [far]]), times.fill_null(0).to_numpy()
        place = np.searchsorted(tracked, asked, side="right")
        before, after = tracked[place - 1], tracked[place]
        return pl.Series((after - before <= _LONGEST_QUIET) | (asked - before <= _TAIL) | (after - asked <= _LEAD))
