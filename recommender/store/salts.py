"""The day's salt. Once it is gone, nobody can tell which address an anonymous visitor had."""

import math
import time

from recommender.store import carried
from recommender.store.redis.connection import SiteStore
from recommender.store.redis.durability import rewrite_files
from recommender.view import DAY_SECONDS


def today() -> int:
    return int(time.time() // DAY_SECONDS)


def salt_of(site: SiteStore, day: int, proposed: bytes) -> bytes:
    """Return the day's salt, storing `proposed` if it has none yet."""
    # As a duration, since Redis's clock may disagree with ours.
    left = min(2 * DAY_SECONDS, max(1, math.ceil((day + 1) * DAY_SECONDS - time.time())))
    return site.redis.first_value(site.key(f"salt:{day}"), proposed, left)


def forget_before(site: SiteStore, day: int) -> None:
    """Have Redis's files rewritten without the expired salts, and without the carried visits that have ended."""
    if carried.purge(site, day):
        site.redis.set(site.key("salts-forgotten"), day - 1)  # so that a rewrite that must wait is tried again
    done = site.redis.get(site.key("salts-forgotten"))
    if done is not None and int(done) == day:
        return
    if done is not None:
        # A clock that was wrong may have left the salt of a day to come.
        for past in (day - 1, int(done)):
            site.redis.delete(site.key(f"salt:{past}"))
    if done is None or rewrite_files(site.redis):
        site.redis.set(site.key("salts-forgotten"), day)
