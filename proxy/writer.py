"""Storing reports in batches: all that arrive during one write to the disk share the next."""

import asyncio
from collections import defaultdict

from recommender.store import log
from recommender.store.connection import SiteStore
from recommender.view import View


class Writer:
    def __init__(self) -> None:
        self._waiting: dict[SiteStore, list[View]] = defaultdict(list)
        self._next: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    async def write(self, site: SiteStore, reports: list[View]) -> None:
        """Return once the reports are safe, or raise Redis's error."""
        self._waiting[site] += reports
        if self._next is None:
            self._next = asyncio.create_task(self._write_batch())
        await asyncio.shield(self._next)

    async def _write_batch(self) -> None:
        await asyncio.sleep(0)  # mitmproxy starts tasks eagerly, and `write` must first note this one
        async with self._turn:
            batch, self._waiting, self._next = self._waiting, defaultdict(list), None
            for site, reports in batch.items():
                await asyncio.to_thread(log.append, site, reports)
