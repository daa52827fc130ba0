"""redis-py's cluster client, made to last through resharding.

While a slot migrates, Redis refuses a command with several keys unless one node has them all. Some of ours seldom
exist, so such a command must wait until the whole slot has moved. redis-py gives up within half a second.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import redis
from redis.cluster import PRIMARY, ClusterNode, RedisCluster
from redis.exceptions import ClusterDownError, ClusterError, RedisClusterException, SlotNotCoveredError, TryAgainError

_PAUSE_SECONDS = 0.1

type Command = tuple[Any, ...]  # as Redis takes it. All its keys are in one slot.


@contextlib.contextmanager
def as_redis_error() -> Iterator[None]:
    """Raise a RedisError for a cluster that is unreachable or unfinished, whose own exceptions are none."""
    try:
        yield
    except (SlotNotCoveredError, IndexError):  # redis-py takes the first of no primaries
        raise ClusterDownError("the cluster has no slots, or only some") from None
    except RedisClusterException as error:
        raise redis.ConnectionError(str(error)) from None


def guarded(command: Command) -> Command:
    """Add a key that never exists to a script with several, so that it cannot begin while its slot migrates.

    There it would fail half way, at the next use of a key that it has emptied.
    """
    if command[0] != "EVAL" or (count := int(command[2])) < 2:
        return command
    keys, arguments = command[3 : 3 + count], command[3 + count :]
    return "EVAL", f"table.remove(KEYS) {command[1]}", count + 1, *keys, f"{keys[0]}:absent", *arguments


class Cluster(RedisCluster):
    _latest = threading.local()  # its `node` is the one that this thread last used
    # redis-py sends these through a pipeline, past all that follows. Our keys are in one slot, so they need none.
    delete, exists, unlink = redis.Redis.delete, redis.Redis.exists, redis.Redis.unlink

    def execute_command(self, *command: Any, **options: Any) -> Any:
        execute: Callable[..., Any] = super().execute_command

        def attempt() -> Any:
            with contextlib.suppress(SlotNotCoveredError):
                return execute(*guarded(command), **options)
            # redis-py does not ask again for a slot that had no server when it last looked.
            self.refresh()
            return execute(*guarded(command), **options)

        return self.patiently(attempt)

    def patiently[T](self, attempt: Callable[[], T]) -> T:
        """Repeat a call that a migration refuses, for as long as one may wait for any answer."""
        began = time.monotonic()
        while True:
            try:
                with as_redis_error():
                    return attempt()
            except (ClusterError, TryAgainError) as error:
                # A plain ClusterError means that redis-py has run out of redirections.
                if isinstance(error, ClusterDownError):
                    raise
                if time.monotonic() - began > self.nodes_manager.connection_kwargs["socket_timeout"]:
                    raise TryAgainError("a slot of the cluster is still migrating") from None
            time.sleep(_PAUSE_SECONDS)

    def refresh(self) -> None:
        """Ask which nodes there are, and which slots each has."""
        with as_redis_error():
            self.nodes_manager.initialize()

    def get_node(self, host: Any = None, port: Any = None, node_name: Any = None) -> Any:
        # ASK may lead to a new node. That has no slot yet, so no node lists it.
        return self.nodes_manager.get_node(host, port, node_name) or (host and ClusterNode(host, port, PRIMARY))

    def get_redis_connection(self, node: ClusterNode) -> redis.Redis:
        self._latest.node = node.name
        return super().get_redis_connection(node)

    def hscan_iter(self, name: Any, *_: Any, **options: Any) -> Iterator[Any]:
        return self._scan_iter(self.hscan, name, options)

    def zscan_iter(self, name: Any, *_: Any, **options: Any) -> Iterator[Any]:
        return self._scan_iter(self.zscan, name, options)

    def _scan_iter(self, scan: Callable[..., Any], key: Any, options: dict[str, Any]) -> Iterator[Any]:
        """Begin again if the key moves, since a cursor means nothing to another node."""
        cursor, node = 0, None
        while True:
            following, found = scan(key, cursor, **options)
            has_moved, node = cursor and node != self._latest.node, self._latest.node
            yield from found.items() if isinstance(found, dict) else found
            if not (following or has_moved):
                return
            cursor = 0 if has_moved else following
