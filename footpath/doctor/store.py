"""Whether Redis can be reached, and will keep what it is given. Nothing is written to it."""

import contextlib
from collections.abc import Iterator

import redis

from footpath.doctor import Finding
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.store.redis.client import info_or_empty
from recommender.store.redis.connection import Store
from recommender.store.redis.durability import risks
from recommender.store.redis.local_server import server_program

_SECONDS = 5
_NEARLY_FULL = 0.9


def check_store(settings: Settings) -> Iterator[Finding]:
    try:
        if not settings.redis:
            yield Finding("redis", "ok", f"Footpath will run its own, with {server_program()}.")
            return
        with contextlib.closing(Store(settings.redis, _SECONDS)) as store:
            yield from list(_check_server(store)) or [Finding("redis", "ok", f"{store.redis.where} keeps every write.")]
    except FootpathError as error:
        yield Finding("redis", "problem", str(error))


def _check_server(store: Store) -> Iterator[Finding]:
    try:
        store.redis.ping()
    except redis.RedisError as error:
        yield Finding("redis", "problem", f"Cannot use {store.redis.where} ({error}). Check the redis setting.")
        return
    yield from (Finding("redis", "warning", risk) for risk in risks(store))
    try:
        servers = [
            info_or_empty(server.info) | info_or_empty(server.config_get, "appendfsync")
            for server in store.redis.servers()
        ]
    except redis.RedisError:
        servers = [{}]
    if not all("appendfsync" in info for info in servers):
        yield Finding("redis", "warning", "Redis hides its settings. Check yourself that appendfsync is always.")
    if any(info.get("role") == "slave" for info in servers):
        yield Finding("redis", "problem", "It is a replica, which takes no writes. Name the primary.")
    if any(0 < info.get("maxmemory", 0) * _NEARLY_FULL < info.get("used_memory", 0) for info in servers):
        yield Finding("redis", "warning", "Redis is nearly full. Raise maxmemory, or lower retention_months.")
    if any(info.get("aof_enabled") and info.get("appendfsync", "always") != "always" for info in servers):
        yield Finding("redis", "warning", "A power cut can lose the last reports. Set appendfsync to always.")
