"""Publishing a snapshot's bytes, and finding out cheaply whether there is a newer one."""

import secrets
import time
from pathlib import Path
from urllib.parse import quote

from recommender.store.redis.connection import SiteStore
from recommender.store.redis.durability import rewrite_files


def publish(site: SiteStore, snapshot: bytes) -> None:
    fields = {"version": secrets.token_hex(8), "published": time.time(), "data": snapshot}
    site.redis.hset(site.key("snapshot"), mapping=fields)


def published_at(site: SiteStore) -> float | None:
    """When the snapshot was published, in seconds since 1970."""
    found = site.redis.hget(site.key("snapshot"), "published")
    return None if found is None else float(found)


def version(site: SiteStore) -> bytes | None:
    found: bytes | None = site.redis.hget(site.key("snapshot"), "version")
    return found


def load(site: SiteStore) -> bytes | None:
    found: bytes | None = site.redis.hget(site.key("snapshot"), "data")
    return found


def scrub(site: SiteStore, removals: int) -> None:
    """Purge removed views from Redis's files, once for each count of `removals` that a snapshot reflects."""
    if int(site.redis.get(site.key("scrubbed")) or 0) != removals and rewrite_files(site.redis):
        site.redis.set(site.key("scrubbed"), removals)


def local_copy(data: str, site: str) -> Path:
    """Where in the data folder a proxy keeps the last good snapshot."""
    return Path(data, "snapshots", quote(site, safe=""))
