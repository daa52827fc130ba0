"""Publishing a snapshot's bytes, and finding out cheaply whether there is a newer one."""

import contextlib
import os
import secrets
import time
from pathlib import Path
from urllib.parse import quote

from recommender.store.redis.connection import SiteStore
from recommender.store.redis.durability import rewrite_files
from recommender.store.views import blocks

_WITHDRAW = "if redis.call('HGET', KEYS[1], 'version') == ARGV[1] then redis.call('DEL', KEYS[1]) end"


def publish(site: SiteStore, snapshot: bytes, removals: int = 0) -> None:
    """`removals` is how many removals of views the snapshot reflects."""
    fields = {"version": secrets.token_hex(8), "published": time.time(), "removals": removals, "data": snapshot}
    site.redis.hset(site.key("snapshot"), mapping=fields)


def reflected_removals(site: SiteStore) -> int:
    return int(site.redis.hget(site.key("snapshot"), "removals") or 0)


def is_outdated(site: SiteStore) -> bool:
    """Whether there is a snapshot, and views have left the log since it was fitted."""
    return version(site) is not None and reflected_removals(site) < blocks.removals(site)


def withdraw_if_outdated(site: SiteStore) -> None:
    """For when no new snapshot can be had: having no suggestions is better than keeping what was erased."""
    removals, found = blocks.removals(site), version(site)
    if found is not None and reflected_removals(site) < removals:
        site.redis.eval(_WITHDRAW, 1, site.key("snapshot"), found)
    scrub(site, removals)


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
    """Purge removed views from Redis's files, unless that was already done for this count of `removals`."""
    if int(site.redis.get(site.key("scrubbed")) or 0) != removals and rewrite_files(site.redis):
        site.redis.write_even_if_full("SET", site.key("scrubbed"), removals)


def local_copy(data: str, site: str) -> Path:
    """Where in the data folder a proxy keeps the last good snapshot."""
    return Path(data, "snapshots", quote(site, safe=""))


def discard_copy(data: str, site: str) -> None:
    """Empty the local copy, which stays to show that the site was served. Delete any that a crash left half made."""
    copy = local_copy(data, site)
    with contextlib.suppress(OSError):
        for path in copy.parent.glob("tmp" + "[!.]" * 8):
            path.unlink()
        os.truncate(copy, 0)
