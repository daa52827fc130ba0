"""Whether a Redis keeps what it is given, and making it let go of what is forgotten."""

import contextlib

import redis

from recommender.store.connection import Client, Store


def risks(store: Store) -> list[str]:
    """What about an outside server could lose data, each with its remedy."""
    try:
        info = store.redis.info()
    except redis.ResponseError:
        return ["Redis does not allow INFO, so check yourself that it persists data and evicts none."]
    found = []
    if info.get("maxmemory") and info.get("maxmemory_policy", "").startswith("allkeys"):
        found.append("Redis may evict the view log when it fills. Set maxmemory-policy to noeviction.")
    if not info.get("aof_enabled"):
        found.append("Redis loses recent views if it crashes. Set appendonly to yes.")
    return found


def rewrite_files(client: Client) -> bool:
    """Have Redis write its files afresh, without what was deleted. Return False if that must wait."""
    # A managed server may forbid these commands; it then rewrites on its own schedule.
    with contextlib.suppress(redis.ResponseError):
        info = client.info("persistence")
        if info["aof_rewrite_in_progress"] or info["rdb_bgsave_in_progress"]:
            return False
        if info["aof_enabled"]:
            client.bgrewriteaof()
        if any(client.config_get("save").values()):
            client.bgsave(schedule=True)
    return True
