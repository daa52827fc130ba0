"""Publishing a snapshot's bytes and its updates, and finding out cheaply whether there is anything newer.

Updates form a chain. Each has a random id and is stored under that of the one before, or the snapshot's version.
"""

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
_UPDATE = """
if redis.call('HGET', KEYS[1], 'head') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], 'head', ARGV[2], 'published', ARGV[3], ARGV[4], ARGV[2] .. ARGV[5])
return 1
"""
_ID_LENGTH = 16


def publish(site: SiteStore, snapshot: bytes, removals: int = 0, update: bytes | None = None) -> None:
    """`removals` is how many removals of views the snapshot reflects. It may come with its first `update`."""
    key, version, head = site.key("snapshot"), _new_id(), _new_id()
    fields = {"version": version, "head": version, "published": time.time(), "removals": removals, "data": snapshot}
    if update is not None:
        fields |= {"head": head, _field(version): head + update}
    outdated = [field for field in site.redis.hkeys(key) if field.startswith(b"after:")]
    site.redis.hset(key, mapping=fields)
    if outdated:
        site.redis.hdel(key, *outdated)


def publish_update(site: SiteStore, after: bytes, update: bytes) -> bool:
    """Return False, and publish nothing, if something else has come `after` that."""
    return bool(site.redis.eval(_UPDATE, 1, site.key("snapshot"), after, _new_id(), time.time(), _field(after), update))


def update_after(site: SiteStore, after: bytes) -> tuple[bytes, bytes] | None:
    """Return the id and the bytes of the next update."""
    found = site.redis.hget(site.key("snapshot"), _field(after))
    return found and (found[:_ID_LENGTH], found[_ID_LENGTH:])


def _new_id() -> bytes:
    return secrets.token_hex(_ID_LENGTH // 2).encode()


def _field(after: bytes) -> str:
    return f"after:{after.decode()}"


def reflected_removals(site: SiteStore) -> int:
    return int(site.redis.hget(site.key("snapshot"), "removals") or 0)


def is_outdated(site: SiteStore) -> bool:
    """Whether there is a snapshot, and views have left the log since it was fitted."""
    return version(site) is not None and reflected_removals(site) < blocks.removals(site)


def is_superseded(site: SiteStore, removals: int) -> bool:
    """Whether the published snapshot is without views that one with so many `removals` has."""
    return removals < reflected_removals(site) <= blocks.removals(site)


def withdraw_if_outdated(site: SiteStore) -> None:
    """For when no new snapshot can be had: having no suggestions is better than keeping what was erased."""
    if (found := version(site)) is not None and is_outdated(site):
        site.redis.eval(_WITHDRAW, 1, site.key("snapshot"), found)
    scrub(site)


def published_at(site: SiteStore) -> float | None:
    """When the snapshot or its last update was published, in seconds since 1970."""
    found = site.redis.hget(site.key("snapshot"), "published")
    return None if found is None else float(found)


def version(site: SiteStore) -> bytes | None:
    return newest(site)[0]


def newest(site: SiteStore) -> tuple[bytes | None, bytes | None]:
    """The snapshot's version, and the id of its last update or else the version again."""
    found, head = site.redis.hmget(site.key("snapshot"), "version", "head")
    return found, head or found


def load(site: SiteStore, wanted: bytes | None = None) -> bytes | None:
    """Return the snapshot without its updates, unless it has another version than the `wanted` one."""
    found, data = site.redis.hmget(site.key("snapshot"), "version", "data")
    return data if wanted in (None, found) else None


def scrub(site: SiteStore) -> None:
    """Purge removed views from Redis's files, once, as soon as no snapshot holds them."""
    removals = blocks.removals(site)
    if int(site.redis.get(site.key("scrubbed")) or 0) != removals and not is_outdated(site):
        blocks.delete_notes(site)
        if rewrite_files(site.redis):
            site.redis.write_even_if_full("SET", site.key("scrubbed"), removals)


def local_copy(data: str, site: str, beside: str = "") -> Path:
    """Where in the data folder a proxy keeps the last good snapshot, or a small file `beside` it."""
    return Path(data, "snapshots", quote(site, safe="") + (beside and f"@{beside}"))


def discard_copy(data: str, site: str) -> None:
    """Empty the local copy, which stays to show that the site was served. Delete any that a crash left half made."""
    copy = local_copy(data, site)
    with contextlib.suppress(OSError):
        for path in copy.parent.glob("tmp" + "[!.]" * 8):
            path.unlink()
        os.truncate(copy, 0)
