"""Storing reports durably: in Redis if it takes them in time, else in the spool.

All the reports that arrive during one write to the disk share the next.
"""

import asyncio
import logging
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from proxy.counters import counts
from proxy.tracking.spool import Spool, SpoolError
from recommender.store.redis.connection import Store
from recommender.store.views import log, tombstones
from recommender.view import View

logger = logging.getLogger(__name__)

_REDIS_SECONDS = 2


class ReportWriter:
    def __init__(self, store: Store, spool: Spool) -> None:
        self.spool = spool
        self._store = store
        self._spooling = False
        self._last_error = ""
        self._waiting: dict[str, list[View]] = defaultdict(list)
        self._next: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()
        # Threads of their own, which no reader that hangs on Redis can use up.
        self._redis_thread, self._disk_thread = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    async def write(self, site: str, reports: list[View]) -> None:
        """Store the reports and wait until they are on disk, or raise SpoolError."""
        self._waiting[site] += reports
        if self._next is None:
            self._next = asyncio.create_task(self._write_batch())
        await asyncio.shield(self._next)

    async def _write_batch(self) -> None:
        await asyncio.sleep(0)  # mitmproxy starts tasks eagerly, and `write` must first note this one
        async with self._lock:
            batch, self._waiting, self._next = self._waiting, defaultdict(list), None
            for site, reports in batch.items():
                if not self._spooling and await self._to_redis(site, reports):
                    counts["reports_stored"] += len(reports)
                else:
                    await asyncio.wrap_future(self._disk_thread.submit(self.spool.add, site, reports))
                    counts["reports_spooled"] += len(reports)

    async def _to_redis(self, site: str, reports: list[View]) -> bool:
        try:
            async with asyncio.timeout(_REDIS_SECONDS):
                await asyncio.wrap_future(self._redis_thread.submit(self._append, site, reports))
        except Exception as error:
            self._spooling = True
            logger.warning("Redis is not taking reports (%s). They wait in the spool.", str(error) or "no answer")
        return not self._spooling

    def _append(self, site: str, reports: list[View]) -> None:
        log.append(self._store.site(site), reports)

    def empty_spool(self, stop: threading.Event) -> None:
        """Keep moving spooled reports to Redis, also those that an earlier process left. Runs in a thread."""
        while not stop.wait(0.5):
            try:
                self.spool.drain(self._append_and_resume)
            except SpoolError as error:
                # Redis may be well, and a fault of the disk is no reason to stop using it.
                self._spooling = False
                if self._last_error != (message := str(error)):
                    self._last_error = message
                    logger.error("Cannot read the spool (%s). Check the data folder's disk.", message)
            except Exception:
                continue  # Redis is not back yet
            else:
                self._spooling = False

    def _append_and_resume(self, site: str, reports: list[View]) -> None:
        self._append(site, tombstones.unmarked_views(self._store.site(site), reports))
        if self._spooling:
            self._spooling = False
            logger.warning("Redis is taking reports again.")
