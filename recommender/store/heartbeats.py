"""What the processes report of themselves: that they are at work, which learner is active, and the pages skipped."""

import contextlib
import os
import socket
import time
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct, json
from redis.exceptions import LockError
from redis.lock import Lock

from recommender.store.redis.client import Client
from recommender.store.redis.connection import SiteStore

EVERY_SECONDS = 5
_SILENT_SECONDS = 4 * EVERY_SECONDS
_KEY = "footpath:heartbeats"
_STARTED = time.time()
LEASE_SECONDS = 8


class Heartbeat(Struct, frozen=True):
    role: str  # proxy or learner
    host: str
    pid: int
    started: float
    seen: float
    counts: dict[str, int]  # totals since it started
    levels: dict[str, float]  # as they are now, such as spool_bytes


def _own_field() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def beat(client: Client, role: str, counts: Mapping[str, int], levels: Mapping[str, float]) -> None:
    heartbeat = Heartbeat(role, socket.gethostname(), os.getpid(), _STARTED, time.time(), dict(counts), dict(levels))
    client.hset(_KEY, _own_field(), json.encode(heartbeat))


def leave(client: Client) -> None:
    client.hdel(_KEY, _own_field())


def alive(client: Client) -> list[Heartbeat]:
    """The processes heard from lately. The others are forgotten."""
    found = {field: json.decode(raw, type=Heartbeat) for field, raw in client.hgetall(_KEY).items()}
    silent = [field for field, heartbeat in found.items() if abs(time.time() - heartbeat.seen) > _SILENT_SECONDS]
    if silent:
        client.hdel(_KEY, *silent)
    return sorted((found[field] for field in found.keys() - silent), key=lambda one: (one.role, one.host, one.pid))


def add_skipped(site: SiteStore, counts: Mapping[str, int]) -> None:
    for reason, count in counts.items():
        site.redis.hincrby(site.key("skipped"), reason, count)


def skipped(site: SiteStore) -> dict[str, int]:
    """Count the pages that the proxy could not give the tracker, by reason."""
    return {reason.decode(): int(count) for reason, count in site.redis.hgetall(site.key("skipped")).items()}


class Lease:
    """Makes one of several learners the active one. Its holder must keep renewing it."""

    def __init__(self, site: SiteStore) -> None:
        self._site = site

    @cached_property
    def _lock(self) -> Lock:
        """The lock, made on first use: making it connects, and Redis may be away."""
        lock: Lock = self._site.redis.lock(self._site.key("learner"), LEASE_SECONDS, blocking=False, thread_local=False)
        return lock

    def hold(self) -> bool:
        """Renew the lease, or take it if it is free. False if another has it."""
        try:
            return bool(self._lock.reacquire())
        except LockError:
            # Redis keeps a deadline, which is far off if its clock has been set back since.
            if self._site.redis.pttl(self._lock.name) > 1000 * LEASE_SECONDS:
                self._site.redis.pexpire(self._lock.name, 1000 * LEASE_SECONDS)
            # A full Redis refuses even an attempt that would fail.
            return not self._lock.locked() and bool(self._lock.acquire())

    def release(self) -> None:
        with contextlib.suppress(LockError):
            self._lock.release()
