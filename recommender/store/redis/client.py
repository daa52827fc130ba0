"""One client for a single Redis and for a Redis Cluster. It connects on first use, and finds out which it has."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.cluster import RedisCluster
from redis.exceptions import RedisClusterException
from redis.retry import Retry

from recommender.errors import FootpathError

_REPLICA_WAIT_MS = 1000
_SECONDS_BETWEEN_COUNTS = 2

type Command = tuple[Any, ...]  # its name, its one key, and the rest


@contextlib.contextmanager
def _as_redis_error() -> Iterator[None]:
    """Raise a ConnectionError for an unreachable cluster, whose own exception is not a RedisError."""
    try:
        yield
    except RedisClusterException as error:
        raise redis.ConnectionError(str(error)) from None


class _Cluster(RedisCluster):
    def execute_command(self, *arguments: Any, **options: Any) -> Any:
        with _as_redis_error():
            return super().execute_command(*arguments, **options)  # type: ignore[no-untyped-call]


class Client:
    """Offers every command of redis-py. A cluster's URL may name several nodes: redis://a:6379,b:6379."""

    def __init__(self, url: str, timeout: float) -> None:
        # One retry gets past a connection that Redis has closed. Every write is safe to repeat.
        self._options: dict[str, Any] = {
            "socket_timeout": timeout,
            "socket_connect_timeout": min(timeout, 5),
            "retry": Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
            "protocol": 2,
        }
        try:
            parts = urlsplit(url)
            login, at, hosts = parts.netloc.rpartition("@")
            self.where = hosts or parts.path  # without the password
            urls = [url.replace(parts.netloc, login + at + host, 1) for host in hosts.split(",")]
            self._seeds = {seed: redis.Redis.from_url(seed, **self._options) for seed in urls}
            for seed in self._seeds.values():  # an unknown option shows only when a connection is made
                pool = seed.connection_pool
                pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError, redis.RedisError):
            raise FootpathError("The redis setting is not a URL like redis://localhost:6379/0") from None
        self._found: Any = None
        self._finding = threading.Lock()
        self._replicas: dict[object, tuple[float, int]] = {}

    def __getattr__(self, command: str) -> Any:
        return getattr(self._connected(), command)

    def _connected(self) -> Any:
        if self._found is None:
            found = self._find()
            with self._finding:
                self._found = self._found or found
        return self._found

    def _find(self) -> Any:
        *others, last = self._seeds
        for url in others:
            with contextlib.suppress(redis.RedisError):
                return self._through(url)
        return self._through(last)

    def _through(self, url: str) -> Any:
        if not _info(self._seeds[url], "cluster").get("cluster_enabled"):
            return self._seeds[url]
        with _as_redis_error():
            return _Cluster.from_url(url, require_full_coverage=False, **self._options)

    def servers(self, *, replicas: bool = False) -> list[Any]:
        """A plain client for each server, for what concerns a server and not a key."""
        found = self._connected()
        if not isinstance(found, RedisCluster):
            return [found]
        nodes = found.get_nodes() if replicas else found.get_primaries()
        return [found.get_redis_connection(node) for node in nodes]

    def first_value(self, key: str, proposed: bytes, expires: int | None = None) -> bytes:
        """Return a key's value, storing `proposed` if it has none. Of several writers at once, the first wins."""
        if (found := self.get(key)) is None:  # reading works even when Redis is full
            self.set(key, proposed, nx=True, exat=expires)
        return found or self.get(key) or proposed

    def write_safely(self, commands: Sequence[Command]) -> None:
        """Run the commands in one round trip to each server, and wait until its replicas have them too."""
        found = self._connected()
        if not isinstance(found, RedisCluster):
            return self._write(found, commands)
        try:
            with _as_redis_error():
                by_server = defaultdict(list)
                for command in commands:
                    by_server[found.get_redis_connection(found.get_node_from_key(command[1]))].append(command)
                for server, own in by_server.items():
                    self._write(server, own)
        except redis.RedisError:
            # The caller will try again, and by then another server may have the key.
            with _as_redis_error():
                found.nodes_manager.initialize()
            raise

    def _write(self, server: Any, commands: Sequence[Command]) -> None:
        counted, replicas = self._replicas.get(server, (-float("inf"), 0))
        if time.monotonic() - counted > _SECONDS_BETWEEN_COUNTS:
            links = _info(server, "replication").values()
            replicas = sum(isinstance(link, dict) and link.get("state") == "online" for link in links)
            self._replicas[server] = time.monotonic(), replicas
        pipe = server.pipeline(transaction=False)
        for command in commands:
            pipe.execute_command(*command)
        if replicas:
            pipe.wait(replicas, _REPLICA_WAIT_MS)
        answers = pipe.execute()
        if replicas and answers[-1] < replicas:
            raise redis.TimeoutError("a replica did not confirm the write")

    def close(self) -> None:
        for client in {*self._seeds.values(), self._found} - {None}:
            client.close()


def _info(server: Any, section: str) -> dict[str, Any]:
    try:
        return dict(server.info(section))
    except redis.ResponseError:  # a managed server may forbid it
        return {}
