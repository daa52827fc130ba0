"""Applies `retention_months`, so that a wrong clock deletes nothing.

A clock that is two years ahead cannot be told from a machine that was off for two years, and only deleting cannot be
undone. So the store keeps the stretches of time in which it was in use, and counts a gap between them only if it is
short and the clock has kept to it since. Times are in microseconds since 1970.
"""

import logging
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl
from msgspec import json

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import blocks, upkeep
from recommender.store.views.columns import unpacked
from recommender.store.views.shard import Shard
from recommender.view import DAY_US, HOUR_US

logger = logging.getLogger(__name__)

MONTH = 2_629_746_000_000  # microseconds, on average
_CONFIRMATION = 7 * DAY_US  # a gap counts once the clock has run on from it for this long
_MOST_STRETCHES = 1000


class Stretch(NamedTuple):
    first: int
    last: int


def months_in_use(site: SiteStore) -> float | None:
    """The period that was last applied to the site."""
    found = site.redis.get(site.key("retention"))
    return None if found is None else float(found)


def set_months_in_use(site: SiteStore, months: float) -> None:
    site.redis.write_even_if_full("SET", site.key("retention"), months)


def apply(site: SiteStore, months: float, *, clock_is_right: bool = False) -> int:
    """Remove the views that are known to have been stored more than `months` ago, and return how many."""
    now, period = time.time_ns() // 1000, round(months * MONTH)
    before = [] if clock_is_right else _stretches(site)
    stretches = extended(before, [now])
    site.redis.write_even_if_full("SET", site.key("timeline"), json.encode(stretches))
    set_months_in_use(site, months)
    cutoff, spared = youngest(stretches, period)
    cutoff = min(cutoff, now - period)
    # The clock is read every few hours, so views were stored a little outside each stretch.
    removed = upkeep.expire(site, cutoff, [(first - DAY_US, last + DAY_US) for first, last in spared if first < cutoff])
    if removed and not clock_is_right:
        logger.warning("%s: removed %s views stored before %s (retention_months).", site.name, removed, _date(cutoff))
    if before and now < before[-1].last - DAY_US:
        logger.warning("The clock has gone back from %s to %s. Check it.", _date(before[-1].last), _date(now))
    elif (cutoff < now - period - DAY_US or spared) and upkeep.holds_older(site, now - period):
        logger.warning(
            "%s has views that are past retention_months by this clock, which says %s. They are kept, since the clock "
            "has jumped or the store was not in use. If the clock is right, `footpath expire` removes them.",
            site.name,
            _date(now),
        )
    return removed


def _stretches(site: SiteStore) -> list[Stretch]:
    if (found := site.redis.get(site.key("timeline"))) is not None:
        return json.decode(found, type=list[Stretch])
    # An older store has none, but the time at which each view was stored is a reading of the clock too.
    held = blocks.of_site(site)
    readings = {block.stored for block in held if block.kind != "reports"}
    readings.update(*(Shard(number).renewed(site).reports["stored"] for number in range(SHARDS)))
    for _, views in unpacked(site, (block for block in held if block.kind == "reports")):
        readings.update(views.group_by(hour=pl.col("stored") // HOUR_US).agg(pl.max("stored"))["stored"])
    return extended([], sorted(readings))


def _date(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment // 1_000_000, UTC):%Y-%m-%d}"


def extended(stretches: list[Stretch], readings: Iterable[int]) -> list[Stretch]:
    """Add readings of the clock, in the order in which they were taken. A jump of over a day begins a stretch."""
    stretches = list(stretches)
    for now in readings:
        if stretches and abs(now - stretches[-1].last) <= DAY_US:
            stretches[-1] = Stretch(stretches[-1].first, max(now, stretches[-1].last))
        else:
            stretches.append(Stretch(now, now))
    return stretches[-_MOST_STRETCHES:]


def youngest(stretches: list[Stretch], period: int) -> tuple[int, list[Stretch]]:
    """Go back by `period` of time that is known to have passed. Return the moment reached, and the stretches after it.

    Those stretches matter where the clock was behind: what was stored then looks older than it is.
    """
    left, now = period, stretches[-1].last
    for at in range(len(stretches) - 1, 0, -1):
        (first, last), before = stretches[at], stretches[at - 1].last
        if last - first >= left:
            return last - left, stretches[at + 1 :]
        left -= last - first
        is_confirmed = now - first >= _CONFIRMATION and all(later.first > last for later in stretches[at + 1 :])
        if is_confirmed and 0 < first - before <= period // 2:
            if first - before >= left:
                return first - left, stretches[at + 1 :]
            left -= first - before
    return stretches[0].last - left, stretches[1:]
