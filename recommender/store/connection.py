"""The connection to Redis, the format version and the naming of keys."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from recommender.errors import FootpathError

FORMAT = 1
SHARDS = 16

# redis-py types each reply as possibly awaitable, which makes its own annotations useless to blocking code.
type Client = Any


@dataclass(frozen=True)
class SiteStore:
    redis: Client
    name: str

    def key(self, part: str) -> str:
        return f"footpath:{{{self.name}}}:{part}"

    def shard_key(self, shard: int, part: str) -> str:
        return f"footpath:{{{self.name}/{shard}}}:{part}"


class Store:
    """Connects on first use, so that a proxy can start while Redis is down."""

    def __init__(self, url: str, timeout: float = 30) -> None:
        self.url = url
        try:
            # One retry gets past a connection that Redis has closed. Every write is safe to repeat.
            self.redis: Client = redis.Redis.from_url(
                url,
                socket_timeout=timeout,
                socket_connect_timeout=min(timeout, 5),
                retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
                protocol=2,
            )
        except ValueError:
            raise FootpathError("The redis setting is not a URL like redis://localhost:6379/0") from None

    def check(self) -> None:
        """Make sure that Redis answers and that this release can read what it holds."""
        try:
            found = self.redis.get("footpath:format")
            if found is None:
                self.redis.set("footpath:format", FORMAT, nx=True)
        except redis.RedisError as error:
            # The URL may hold a password.
            where = urlsplit(self.url).netloc.rpartition("@")[2] or urlsplit(self.url).path
            raise FootpathError(f"Cannot use Redis at {where} ({error}). Check the redis setting.") from None
        if found is not None and int(found) > FORMAT:
            raise FootpathError(f"This store has format {int(found)}, from a newer Footpath. Upgrade to open it.")

    def site(self, name: str) -> SiteStore:
        return SiteStore(self.redis, name)

    def add_site(self, name: str) -> SiteStore:
        self.redis.sadd("footpath:sites", name)
        return self.site(name)

    def site_names(self) -> list[str]:
        return sorted(name.decode() for name in self.redis.smembers("footpath:sites"))

    def close(self) -> None:
        self.redis.close()
