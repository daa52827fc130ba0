"""What the processes report of themselves: that they are at work, on any machine, and which pages they skipped."""

import os
import socket
import time
from collections.abc import Mapping

from msgspec import Struct, json

from recommender.store.redis.client import Client
from recommender.store.redis.connection import SiteStore

EVERY_SECONDS = 5
_SILENT_SECONDS = 4 * EVERY_SECONDS
_KEY = "footpath:heartbeats"
_STARTED = time.time()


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
