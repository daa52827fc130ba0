"""Runs the tests for scripts and robots over an import's requests, one shard of visitors at a time."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

import polars as pl

from recommender.importing.behaviour import background, robots
from recommender.importing.behaviour.clues import COLUMNS, Clues

_WORKING = (
    *COLUMNS,
    "listed",
    "row",
    "referrer_time",
    "quick",
    "small",
    "tiny",
    "shown",
    "referrer_has_files",
    "opened",
    "bare",
)


class Screening:
    """Drops what no person opened. Call `observe` with each shard, then `filter` with each result, in any thread."""

    def __init__(self, clues: Clues) -> None:
        self._dropped: list[Counter[str]] = []
        self._clues = clues
        self._shapes: list[pl.DataFrame] = []
        self._agents: list[pl.DataFrame] = []
        self._has_links = False

    @property
    def dropped(self) -> Counter[str]:
        return sum(self._dropped, Counter())

    def observe(self, views: pl.DataFrame) -> pl.DataFrame:
        if "url_hash" not in views:  # only tables
            return views
        views = robots.mark_bare(background.with_delays(views, self._clues), self._clues)
        self._agents.append(robots.count_agents(views, self._clues))
        self._shapes.append(background.shapes_in(views))
        if views["referrer_hash"].count():
            self._has_links = True
        return views

    def filter(self, views: pl.DataFrame) -> pl.DataFrame:
        if "url_hash" not in views:
            return views
        views = views.with_row_index("row")
        left, gone = views.drop_nulls("url_hash"), []
        has_people = self._has_links or len(self._clues.loaders) > 0
        rules: dict[str, Callable[[], pl.Series]] = {
            "background": lambda: left.drop_nulls("referrer_hash").filter(background.is_background(self._background))[
                "row"
            ],
            "robot": lambda: left.filter("bare", pl.col("agent").is_in(self._fleets.implode()))["row"],
            "monitor": lambda: robots.monitored(left, has_people=has_people),
            "scraper": lambda: robots.scraped(left, self._clues, has_people=has_people),
        }
        for reason, rule in rules.items():
            gone.append(rows := rule())
            self._dropped.append(Counter({reason: len(rows)}))
            left = left.filter(~pl.col("row").is_in(rows.implode()))
        return views.filter(~pl.col("row").is_in(pl.concat(gone).implode())).drop(_WORKING, strict=False)

    @cached_property
    def _fleets(self) -> pl.Series:
        return robots.fleets(self._agents)

    @cached_property
    def _background(self) -> pl.Series:
        return background.background_shapes(self._shapes)
