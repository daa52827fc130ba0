"""The day's salt. Once it is gone, nobody can tell which address an anonymous visitor had."""

import secrets
import time

from recommender.store.connection import SiteStore
from recommender.store.durability import rewrite_files

_DAY = 86_400


def today() -> int:
    return int(time.time() // _DAY)


def salt_of(site: SiteStore, day: int) -> bytes:
    key, fresh = site.key(f"salt:{day}"), secrets.token_bytes(32)
    site.redis.set(key, fresh, nx=True, exat=(day + 1) * _DAY)
    return site.redis.get(key) or fresh


def forget_before(site: SiteStore, day: int) -> None:
    """An expired salt is still in Redis's files, so have them rewritten once a day."""
    done = site.redis.get(site.key("salts-forgotten"))
    if done is not None and int(done) >= day:
        return
    if done is not None:
        site.redis.delete(site.key(f"salt:{day - 1}"))
    if done is None or rewrite_files(site.redis):
        site.redis.set(site.key("salts-forgotten"), day)
