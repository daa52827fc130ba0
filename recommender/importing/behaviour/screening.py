"""Runs the tests for scripts and robots over an import's requests, one shard of visitors at a time."""

from collections import Counter
from collections.abc import Callable

import polars as pl

from recommender.importing.behaviour import background, robots
from recommender.importing.behaviour.clues import Clues
from recommender.importing.staging import Staging
from recommender.store.views.columns import SCHEMA


def screen(staging: Staging, clues: Clues) -> Counter[str]:
    """Drop the requests that no person made, and count them by reason. A first pass counts what a second judges by."""
    agents, shapes, links = [], [], []
    dropped: list[Counter[str]] = []

    def observe(views: pl.DataFrame) -> pl.DataFrame:
        if "url_hash" in views:  # a shard may have only the rows of tables
            views = robots.mark_bare(background.with_delays(views, clues), clues)
            agents.append(robots.count_agents(views, clues))
            shapes.append(background.shapes_in(views))
            links.append(views["referrer_hash"].count())
        return views

    staging.rewrite(observe)
    if not agents:
        return Counter()
    by_script, fleets = background.is_background(background.background_shapes(shapes)), robots.fleets(agents)
    has_people = any(links) or len(clues.loaders) > 0
    rules: dict[str, Callable[[pl.DataFrame], pl.Series]] = {
        "background": lambda views: views.drop_nulls("referrer_hash").filter(by_script)["row"],
        "robot": lambda views: views.filter("bare", pl.col("agent").is_in(fleets.implode()))["row"],
        "monitor": lambda views: robots.monitored(views, has_people=has_people),
        "scraper": lambda views: robots.scraped(views, clues, has_people=has_people),
    }

    def judge(views: pl.DataFrame) -> pl.DataFrame:
        views = views.with_row_index("row")
        for reason, rule in rules.items() if "url_hash" in views else ():
            rows = rule(views.drop_nulls("url_hash"))
            dropped.append(Counter({reason: len(rows)}))
            views = views.filter(~pl.col("row").is_in(rows.implode()))
        # The features go, so none may be named like a field of a view.
        return views.select(name for name in views.columns if name in (*SCHEMA, "place", "holder"))

    staging.rewrite(judge)
    return sum(dropped, Counter())
