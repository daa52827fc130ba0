"""The day's salt. Once it is gone, nobody can tell which address an anonymous visitor had."""

import time

from recommender.store.redis.connection import SiteStore
from recommender.store.redis.durability import rewrite_files

_DAY = 86_400


def today() -> int:
    return int(time.time() // _DAY)


def salt_of(site: SiteStore, day: int, proposed: bytes) -> bytes:
    """Return the day's salt, storing `proposed` if it has none yet."""
    return site.redis.first_value(site.key(f"salt:{day}"), proposed, expires=(day + 1) * _DAY)


def forget_before(site: SiteStore, day: int) -> None:
    """Purge expired salts from Redis's files, by having those rewritten once a day."""
    done = site.redis.get(site.key("salts-forgotten"))
    if done is not None and int(done) >= day:
        return
    if done is not None:
        site.redis.delete(site.key(f"salt:{day - 1}"))
    if done is None or rewrite_files(site.redis):
        site.redis.set(site.key("salts-forgotten"), day)
