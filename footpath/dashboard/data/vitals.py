"""Reads Footpath's own health, for the Health page and /metrics. It never loads the views."""

import time

import redis
from msgspec import Struct

from recommender.store import catalog, heartbeats, snapshots
from recommender.store.heartbeats import Heartbeat
from recommender.store.redis.client import Client, info_or_empty
from recommender.store.redis.connection import SiteStore


class SiteVitals(Struct, frozen=True):
    snapshot_age: float | None  # in seconds
    crawl: catalog.Status | None
    crawl_ordered: float
    skipped: dict[str, int]


class Vitals(Struct, frozen=True):
    redis_up: bool = False
    memory: int | None = None  # in bytes; some hosted servers do not tell
    max_memory: int = 0  # 0 is no limit
    workers: list[Heartbeat] = []
    sites: dict[str, SiteVitals] = {}


def read_vitals(client: Client, sites: list[str]) -> Vitals:
    try:
        workers = heartbeats.alive(client)
        found = {name: _of_site(SiteStore(client, name)) for name in sites}
        return Vitals(True, *_memory(client), workers, found)
    except redis.RedisError:
        return Vitals()


def _memory(client: Client) -> tuple[int | None, int]:
    nodes = [info_or_empty(server.info, "memory") for server in client.servers()]
    if not all("used_memory" in node for node in nodes):
        return None, 0
    return sum(node["used_memory"] for node in nodes), sum(node.get("maxmemory", 0) for node in nodes)


def _of_site(site: SiteStore) -> SiteVitals:
    published = snapshots.published_at(site)
    age = None if published is None else max(0, time.time() - published)
    return SiteVitals(age, catalog.status(site), catalog.crawl_order(site), heartbeats.skipped(site))
