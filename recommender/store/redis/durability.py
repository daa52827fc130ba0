"""Checking that a Redis persists its data, and purging deleted data from its files."""

import contextlib
import time
from typing import Any

import redis

from recommender.store.redis.client import Client, info_or_empty
from recommender.store.redis.connection import Store

_PATIENCE_SECONDS = 30


def risks(store: Store) -> list[str]:
    """List the settings of an outside server that could lose data, each with its remedy."""
    try:
        servers = [info_or_empty(server.info) for server in store.redis.servers()]
    except redis.RedisError:
        servers = [{}]
    found = []
    if not all("aof_enabled" in info and "maxmemory" in info for info in servers):
        found.append("Redis's INFO does not say, so check yourself that it persists data and evicts none.")
    if any(info.get("maxmemory") and info.get("maxmemory_policy", "").startswith("allkeys") for info in servers):
        found.append("Redis may evict the view log when it fills. Set maxmemory-policy to noeviction.")
    if any(info.get("aof_enabled") == 0 for info in servers):
        found.append("Redis loses recent views if it crashes. Set appendonly to yes.")
    return found


def rewrite_files(client: Client) -> bool:
    """Have every server write its files afresh, without what was deleted. Return False if that must wait."""
    return all([_rewrite(server) for server in client.servers(replicas=True)])  # noqa: C419 (every server)


def rewrite_files_soon(client: Client) -> None:
    # A rewrite that is under way began before the deletion, so it has to end before ours can begin.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not rewrite_files(client) and time.monotonic() < deadline:
        time.sleep(0.1)


def _rewrite(server: Any) -> bool:
    # A managed server may forbid these commands, and a failed node is out of reach. Each rewrites in its own time.
    with contextlib.suppress(redis.RedisError):
        info = info_or_empty(server.info, "persistence")
        if info.get("aof_rewrite_in_progress") or info.get("rdb_bgsave_in_progress"):
            return False
        if info.get("aof_enabled") or info_or_empty(server.config_get, "appendonly").get("appendonly") == "yes":
            try:
                server.bgrewriteaof()
            except redis.ResponseError as error:
                if "in progress" in str(error):
                    return False
        if info_or_empty(server.config_get, "save").get("save"):
            server.bgsave(schedule=True)
    return True
