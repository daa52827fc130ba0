"""The connection to Redis, the format version and the naming of keys."""

from dataclasses import dataclass

import redis

from recommender.errors import FootpathError
from recommender.store.redis.client import Client

FORMAT = 1
SHARDS = 16


class RedisAwayError(FootpathError):
    """Redis did not answer, but trying again may work."""


class ClusterNotReadyError(RedisAwayError):
    """A cluster answered, so its URL is right, but it does not serve all its slots."""


@dataclass(frozen=True)
class SiteStore:
    redis: Client
    name: str

    def key(self, part: str) -> str:
        return f"footpath:{{{self.name}}}:{part}"

    def shard_key(self, shard: int, part: str) -> str:
        return f"footpath:{{{self.name}/{shard}}}:{part}"


class Store:
    """A Redis that holds Footpath's data. It connects on first use, so that a proxy can start while Redis is down."""

    def __init__(self, url: str, timeout: float = 30) -> None:
        self.url = url
        self.redis = Client(url, timeout)

    def check(self) -> None:
        """Make sure that Redis answers and that this release can read what it holds."""
        try:
            found = self.redis.get("footpath:format")
            if found is None:
                self.redis.set("footpath:format", FORMAT, nx=True)
        except redis.exceptions.ClusterDownError as error:
            raise ClusterNotReadyError(f"Cannot use Redis at {self.redis.where} yet ({error}).") from None
        except redis.RedisError as error:
            away = isinstance(error, redis.ConnectionError | redis.TimeoutError | redis.exceptions.ClusterError)
            kind = RedisAwayError if away and not isinstance(error, redis.AuthenticationError) else FootpathError
            raise kind(f"Cannot use Redis at {self.redis.where} ({error}). Check the redis setting.") from None
        if found is not None and int(found) > FORMAT:
            raise FootpathError(f"This store has format {int(found)}, from a newer Footpath. Upgrade to open it.")

    def site(self, name: str) -> SiteStore:
        return SiteStore(self.redis, name)

    def add_site(self, name: str) -> SiteStore:
        if not self.redis.sismember("footpath:sites", name):  # a full Redis refuses even a write that changes nothing
            self.redis.sadd("footpath:sites", name)
        return self.site(name)

    def site_names(self) -> list[str]:
        return sorted(name.decode() for name in self.redis.smembers("footpath:sites"))

    def close(self) -> None:
        self.redis.close()
