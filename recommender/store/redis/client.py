"""One client for a single Redis and for a Redis Cluster. It connects on first use, and finds out which it has."""

import contextlib
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.exceptions import AskError, MasterDownError, SlotNotCoveredError, TryAgainError
from redis.retry import Retry

from recommender.errors import FootpathError
from recommender.store.redis.cluster import Cluster, Command, as_redis_error, guarded

logger = logging.getLogger(__name__)

_REPLICA_WAIT_MS = 1000
_REPLICA_PROBE_MS = 50
_SECONDS_BETWEEN_COUNTS = 2
_REDIRECTIONS = AskError, TryAgainError  # MOVED is a kind of ASK
# A full Redis lets a script go on once it has written, and PERSIST counts as a write.
_EVEN_IF_FULL = "redis.call('PERSIST', KEYS[1]) return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))"


class _Single(redis.Redis):
    def execute_command(self, *arguments: Any, **options: Any) -> Any:
        execute: Callable[..., Any] = super().execute_command
        return self.on_primary(lambda: execute(*arguments, **options))

    def on_primary[T](self, call: Callable[[], T]) -> T:
        """Make the call, and once more on a new connection if it met a replica.

        After a failover the address leads to the new primary, but open connections still lead to the old one.
        """
        try:
            return call()
        except redis.RedisError as error:
            # Redis 6 wraps an error that a script met in one of its own.
            demoted = isinstance(error, redis.ReadOnlyError | MasterDownError) or "-READONLY" in str(error)
            if not demoted:
                raise
        self.connection_pool.update_active_connections_for_reconnect()
        self.connection_pool.disconnect(inuse_connections=False)
        return call()


class Client:
    """Offers every command of redis-py. A cluster's URL may name several nodes: redis://a:6379,b:6379."""

    def __init__(self, url: str, timeout: float) -> None:
        # One retry gets past a connection that Redis has closed. Every write is safe to repeat.
        self._options: dict[str, Any] = {
            "socket_timeout": timeout,
            "socket_connect_timeout": min(timeout, 5),
            "retry": Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
            "protocol": 2,
            "driver_info": None,  # or each connection would send CLIENT SETINFO, which an ACL may forbid
        }
        try:
            parts = urlsplit(url)
            login, at, hosts = parts.netloc.rpartition("@")
            self.where = hosts or parts.path  # without the password
            urls = [url.replace(parts.netloc, login + at + host, 1) for host in hosts.split(",")]
            self._seeds = {seed: _Single.from_url(seed, **self._options) for seed in urls}
            for seed in self._seeds.values():  # an unknown option shows only when a connection is made
                pool = seed.connection_pool
                pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError, redis.RedisError):
            raise FootpathError("The redis setting is not a URL like redis://localhost:6379/0") from None
        self._replicas: dict[object, tuple[float, int]] = {}
        self._lagging: set[object] = set()  # the servers whose last write was not confirmed
        self._may_wait = True

    def __getattr__(self, command: str) -> Any:
        return getattr(self._connected, command)

    @cached_property
    def _connected(self) -> Any:
        *others, last = self._seeds
        for url in others:
            with contextlib.suppress(redis.RedisError):
                return self._through(url)
        return self._through(last)

    def _through(self, url: str) -> Any:
        if not _is_cluster(self._seeds[url]):
            return self._seeds[url]
        with as_redis_error():
            return Cluster.from_url(url, require_full_coverage=False, **self._options)

    def servers(self, *, replicas: bool = False) -> list[Any]:
        """A plain client for each server, for what concerns a server and not a key."""
        found = self._connected
        if isinstance(found, _Single):
            return [found]
        found.refresh()  # no command may have shown that a node has come or gone
        nodes = found.get_nodes() if replicas else found.get_primaries()
        return [found.get_redis_connection(node) for node in nodes]

    def first_value(self, key: str, proposed: bytes, seconds: int | None = None) -> bytes:
        """Return a key's value, storing `proposed` if it has none. Of several writers at once, the first wins."""
        if (found := self.get(key)) is None:  # reading works even when Redis is full
            self.set(key, proposed, nx=True, ex=seconds)
        return found or self.get(key) or proposed

    def write_even_if_full(self, name: str, key: str, *arguments: Any) -> Any:
        """Run a small write that comes before a removal, since a removal is how a full Redis gets room."""
        return self.eval(_EVEN_IF_FULL, 1, key, name, *arguments)

    def write_safely(self, commands: Sequence[Command]) -> list[Any]:
        """Run the commands in one round trip to each server, and return their answers once its replicas have them."""
        found = self._connected
        if isinstance(found, _Single):
            return found.on_primary(lambda: self._write(found, commands))
        answers: dict[int, Any] = {}
        found.patiently(lambda: self._write_rest(found, commands, answers))
        return [answers[at] for at in range(len(commands))]

    def _write_rest(self, cluster: Any, commands: Sequence[Command], answers: dict[int, Any]) -> None:
        """Run the commands that have no answer yet, and add their answers."""
        try:
            by_server = defaultdict(list)
            for at, command in enumerate(commands):
                if at not in answers:
                    node = cluster.get_node_from_key(command[3 if command[0] == "EVAL" else 1])
                    by_server[cluster.get_redis_connection(node)].append(at)
            for server, own in by_server.items():
                given = zip(own, self._write(server, [guarded(commands[at]) for at in own]), strict=True)
                answers.update(pair for pair in given if not isinstance(pair[1], _REDIRECTIONS))
            if len(answers) < len(commands):
                raise TryAgainError("a key is moving")
        except (redis.RedisError, SlotNotCoveredError):
            cluster.refresh()  # by the next try, another server may have the key
            raise

    def _write(self, server: Any, commands: Sequence[Command]) -> list[Any]:
        replicas = self._count_replicas(server)
        if replicas and server in self._lagging:
            self._send(server, (), replicas)  # or each try would store the commands once more
        return self._send(server, commands, replicas)

    def _send(self, server: Any, commands: Sequence[Command], replicas: int) -> list[Any]:
        pipe = server.pipeline(transaction=False)
        for command in commands:
            pipe.execute_command(*command)
        if replicas:
            pipe.wait(replicas, _REPLICA_WAIT_MS)
        answers: list[Any] = pipe.execute(raise_on_error=False)
        confirmed = answers.pop() if replicas else 0
        for answer in answers:
            if isinstance(answer, Exception) and not isinstance(answer, _REDIRECTIONS):
                raise answer
        if isinstance(confirmed, Exception) and _is_forbidden(confirmed):
            self._may_wait = False
            logger.warning("Redis forbids WAIT, so a failover can lose the last reports. Allow it if you can.")
        elif isinstance(confirmed, Exception) or confirmed < replicas:
            self._lagging.add(server)
            raise redis.TimeoutError("a replica did not confirm the write")
        self._lagging.discard(server)
        return answers

    def _count_replicas(self, server: Any) -> int:
        if not self._may_wait:
            return 0
        counted, replicas = self._replicas.get(server, (-float("inf"), 0))
        if time.monotonic() - counted > _SECONDS_BETWEEN_COUNTS:
            if links := info_or_empty(server.info, "replication").values():
                replicas = sum(isinstance(link, dict) and link.get("state") == "online" for link in links)
            else:
                replicas = 0
                with contextlib.suppress(redis.ResponseError):
                    replicas = server.wait(1, _REPLICA_PROBE_MS)
            self._replicas[server] = time.monotonic(), replicas
        return replicas

    def close(self) -> None:
        for client in filter(None, {*self._seeds.values(), vars(self).get("_connected")}):
            client.close()


def info_or_empty(ask: Callable[..., Any], *arguments: str) -> dict[str, Any]:
    """Return the answer to INFO or CONFIG GET. A managed server may leave out any part of it, or refuse."""
    try:
        return dict(ask(*arguments))
    except redis.ResponseError:
        return {}


def _is_forbidden(error: Exception) -> bool:
    """Whether WAIT failed for good, and not because the server has just become a replica."""
    return "UNBLOCKED" not in str(error) and "replica instances" not in str(error)


def _is_cluster(server: Any) -> bool:
    if (enabled := info_or_empty(server.info, "cluster").get("cluster_enabled")) is not None:
        return bool(enabled)
    try:
        return b"cluster" in server.execute_command("HELLO")  # which no ACL can forbid
    except redis.ResponseError:
        return False
