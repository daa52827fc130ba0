"""Finds monitors, scrapers and fleets that give a browser's name.

Only the requests that make the pattern are dropped, since people may share the robot's address and agent.
"""

import polars as pl

from recommender.importing.behaviour.clues import Clues
from recommender.view import SECOND_US

_BEATS = 8  # requests for one page
_SHORTEST_BEAT = 10 * SECOND_US  # or half of that, for four times as many
_MOST_MISSED = 4  # beats in a row
_ON_THE_BEAT = 0.7  # of the gaps
_RUNS = {15: 45 * SECOND_US, 10: 5 * SECOND_US}  # a number of pages, and the time within which they make a run
_FLEET = 10  # visitors with one agent
_PEOPLE_IN_A_FLEET = 0.05  # at most, since a robot may copy the agent of a real browser


def mark_bare(views: pl.DataFrame, clues: Clues) -> pl.DataFrame:
    """Mark as `bare` the requests of visitors who load no file and follow no link, though a browser would have."""
    follows_a_link = pl.col("referrer_time").is_not_null() & (pl.col("referrer_hash") != pl.col("url_hash"))
    browses = pl.col("client_hash").is_in(clues.loaders.implode()) | follows_a_link.any().over("visitor")
    # A lone page, such as a menu behind a QR code, may have no files. A home page has.
    has_files = pl.col("url_hash").is_in(clues.with_files.implode()) | (pl.col("url_hash") == pl.lit("/").hash())
    is_cached = pl.col("size").is_null()  # a 304, and then the files are in the cache too
    return views.with_columns(bare=(~browses & has_files & ~is_cached).fill_null(False))


def count_agents(views: pl.DataFrame, clues: Clues) -> pl.DataFrame:
    """Count each agent's visitors, and of those the bare ones and the loaders. Several tables' counts may be added."""
    loads = pl.col("client_hash").is_in(clues.full_loaders.implode())
    visitors = views.drop_nulls("agent").group_by("agent", "visitor").agg(pl.all("bare"), loaders=loads.any())
    return visitors.group_by("agent").agg(pl.sum("bare", "loaders"), visitors=pl.len())


def fleets(counts: list[pl.DataFrame]) -> pl.Series:
    """Return the agents that come from many addresses and load nothing, on a site where most others load files."""
    agents, visitors = pl.concat(counts).group_by("agent").sum(), pl.col("visitors")
    is_fleet = (visitors >= _FLEET) & (pl.col("bare") >= visitors * (1 - _PEOPLE_IN_A_FLEET))
    loaders, others = agents.filter(~is_fleet).select("loaders", "visitors").sum().row(0)
    return agents.filter(is_fleet, 0 < others <= 2 * loaders)["agent"]


def monitored(views: pl.DataFrame, *, has_people: bool) -> pl.Series:
    """Return the `row` of each request that repeats like clockwork. `views` are in order of time.

    `has_people` says that the log shows referrers or files for some. Where it shows neither, even gaps are too little
    to go by for a visitor of several pages.
    """
    page, referrer_hash, gap = pl.col("url").hash(), pl.col("referrer_hash"), pl.col("gap")
    if (views := views.filter(pl.len().over("visitor") >= _BEATS)).is_empty():
        return views["row"]
    views = views.with_columns(
        alone=page.min().over("visitor") == page.max().over("visitor"),
        series=pl.struct("visitor", "url", "referrer_hash", "referred").hash(),
    )
    # To come from a page again and again is to browse, unless the page reloads itself or fetches what is never shown.
    unprompted = (
        referrer_hash.is_null()
        | (referrer_hash == pl.col("url_hash"))
        | (pl.col("referrer_has_files") & ~pl.col("was_shown"))
    )
    requests = pl.len().over("series")
    views = views.filter(requests >= _BEATS, unprompted, pl.col("alone") | has_people)
    views = views.with_columns(gap=pl.col("time").diff().over("series"))
    views = views.with_columns(beat=gap.median().over("series"))
    beat = pl.col("beat")
    leeway = (beat / 10).clip(SECOND_US, 30 * SECOND_US)
    is_slow = (beat >= _SHORTEST_BEAT) | ((2 * beat >= _SHORTEST_BEAT) & (requests >= 4 * _BEATS))
    views = views.filter(is_slow, ((gap - beat).abs() <= leeway).mean().over("series") >= _ON_THE_BEAT)
    views = views.with_columns(on_beat=(gap - (gap / beat).round().clip(1, _MOST_MISSED + 1) * beat).abs() <= leeway)
    # A person opened the page that then reloads itself, if a link led there or they read other pages too.
    by_hand = referrer_hash.is_null() & pl.col("referred").fill_null(~pl.col("alone"))
    return views.filter(pl.col("on_beat") | (pl.col("on_beat").shift(-1).over("series") & ~by_hand))["row"]


def scraped(views: pl.DataFrame, clues: Clues, *, has_people: bool) -> pl.Series:
    """Return the `row` of each request in a long, fast run over different pages that no browser would leave."""
    if (views := views.filter(pl.len().over("visitor") >= min(_RUNS), has_people)).is_empty():
        return views["row"]
    # Those with and without a link are looked at apart, so that a person is not part of a scraper's run.
    views = views.with_columns(linked=pl.col("referrer_hash").is_not_null()).sort(
        "visitor", "linked", maintain_order=True
    )
    views = views.with_columns(series=pl.struct("visitor", "linked").rle_id())
    time, series = pl.col("time"), pl.col("series")
    views = views.filter(pl.any_horizontal(_in_a_run(pages, span) for pages, span in _RUNS.items()))
    begins = (series != series.shift()) | (time.diff() > max(_RUNS.values()))
    views = views.with_columns(run=begins.fill_null(True).cum_sum())

    pages, different = pl.len().over("run"), pl.col("url_hash").n_unique().over("run")
    # A browser with a warm cache loads no files either, but cannot open a page a second for long.
    is_frantic = (time.max() - time.min()).over("run") <= pages * SECOND_US
    is_bare = ~pl.col("client_hash").is_in(clues.loaders.implode()) & (len(clues.loaders) > 0)
    seldom_shown = pl.col("opened").mean().over("run") < 0.2
    is_robot = (
        pl.when(pl.col("linked"))
        .then(is_bare & is_frantic)
        .when(pl.col("referred").is_null())
        .then(is_bare)
        .otherwise(seldom_shown | (is_frantic & ~pl.col("referred") & (pages >= 2 * max(_RUNS))))
    )
    is_varied = (different >= 0.8 * pages) | (is_bare & is_frantic & ~pl.col("linked") & (different >= 5))
    is_a_persons = seldom_shown & pl.col("opened") & ~is_bare
    return views.filter(is_robot, is_varied, ~is_a_persons)["row"]


def _in_a_run(pages: int, span: int) -> pl.Expr:
    time, series = pl.col("time"), pl.col("series")
    begins = (series.shift(1 - pages) == series) & (time.shift(1 - pages) - time <= span)
    return begins.fill_null(False).cast(pl.UInt8).rolling_max(pages, min_samples=1) > 0
