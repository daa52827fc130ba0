import contextlib
import threading
from collections.abc import Sequence

import psutil
import redis
from mitmproxy import http

from proxy.counters import counts
from proxy.site.state import ServedSite
from proxy.tracking.writer import ReportWriter
from recommender.store import heartbeats
from recommender.store.redis.connection import Store


class Background:
    """Runs the threads that talk to Redis, so that no request has to: snapshots, the spool and the heartbeat."""

    def __init__(self, sites: Sequence[ServedSite], writer: ReportWriter, store: Store) -> None:
        self._jobs = [*(site.follow for site in sites), writer.empty_spool, self._beat]
        self._writer = writer
        self._store = store
        self._stop = threading.Event()

    def running(self) -> None:
        self._threads = [threading.Thread(target=job, args=(self._stop,), daemon=True) for job in self._jobs]
        for thread in self._threads:
            thread.start()

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        counts["requests"] += 1

    def done(self) -> None:
        self._stop.set()
        self._threads[-1].join(1)

    def _beat(self, stop: threading.Event) -> None:
        while not stop.is_set():
            levels = {"spool_bytes": self._writer.spool.size(), "memory_bytes": psutil.Process().memory_info().rss}
            with contextlib.suppress(redis.RedisError):
                heartbeats.beat(self._store.redis, "proxy", counts, levels)
            stop.wait(heartbeats.EVERY_SECONDS)
        with contextlib.suppress(redis.RedisError):
            heartbeats.leave(self._store.redis)
