"""Publishing a snapshot's bytes, and finding out cheaply whether there is a newer one."""

import secrets

from recommender.store.connection import SiteStore


def publish(site: SiteStore, snapshot: bytes) -> None:
    site.redis.hset(site.key("snapshot"), mapping={"version": secrets.token_hex(8), "data": snapshot})


def version(site: SiteStore) -> bytes | None:
    found: bytes | None = site.redis.hget(site.key("snapshot"), "version")
    return found


def load(site: SiteStore) -> bytes | None:
    found: bytes | None = site.redis.hget(site.key("snapshot"), "data")
    return found
