"""Publishing a snapshot's bytes, and finding out cheaply whether there is a newer one."""

import secrets
import time

from recommender.store.connection import SiteStore


def publish(site: SiteStore, snapshot: bytes) -> None:
    fields = {"version": secrets.token_hex(8), "published": time.time(), "data": snapshot}
    site.redis.hset(site.key("snapshot"), mapping=fields)


def published_at(site: SiteStore) -> float | None:
    """In seconds since 1970."""
    found = site.redis.hget(site.key("snapshot"), "published")
    return None if found is None else float(found)


def version(site: SiteStore) -> bytes | None:
    found: bytes | None = site.redis.hget(site.key("snapshot"), "version")
    return found


def load(site: SiteStore) -> bytes | None:
    found: bytes | None = site.redis.hget(site.key("snapshot"), "data")
    return found
