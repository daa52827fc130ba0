"""Sets each view's `crowd`, which lowers the weight of many visitors or repeated views from one IP address."""

import hashlib

from cachetools import LRUCache

from proxy.site.state import ServedSite
from recommender.store import crowds
from recommender.view import IGNORED, View, crowd_of

_CACHE_SIZE = 20_000
MAX_TRAINING_REPORTS = 20_000  # reports of one address in a day, so that it cannot push all others out of the models
_PAGE_OVERHEAD = 100  # bytes of the snapshot, besides the URL


class Crowds:
    def __init__(self) -> None:
        # A view is reported several times, and only the first need wait for Redis.
        self._known: LRUCache[int, int] = LRUCache(_CACHE_SIZE)
        self._reports: LRUCache[int, int] = LRUCache(_CACHE_SIZE)  # by address

    async def weigh(self, served: ServedSite, address: int, views: list[View], earlier_here: int) -> None:
        """Set `crowd` in one visitor's views. `address` is a pseudonym for the day.

        While Redis is away it is `earlier_here`, the number of visitors that this worker saw before at the address.
        """
        reports = self._reports[address] = self._reports.get(address, 0) + len(views)
        if reports > MAX_TRAINING_REPORTS:
            for view in views:
                view.crowd = IGNORED
            return
        keys = [hash((address, view.visitor, view.url, view.source)) for view in views]
        found = {key: self._known[key] for key in keys if key in self._known}
        new = {key: view for key, view in zip(keys, views, strict=True) if key not in found}
        if new and (counted := await self._count(served, address, list(new.values()))):
            for key, repeats in zip(new, counted[1:], strict=True):
                crowd = IGNORED if repeats < 0 else min(int(crowd_of(counted[0], repeats)), IGNORED - 1)
                found[key] = self._known[key] = crowd
        for key, view in zip(keys, views, strict=True):
            view.crowd = found.get(key, min(earlier_here, IGNORED - 1))

    async def _count(self, served: ServedSite, address: int, views: list[View]) -> list[int] | None:
        def digest(text: str | None) -> bytes:
            return hashlib.blake2b((text or "").encode(), key=address.to_bytes(8), digest_size=8).digest()

        known = served.suggester.context.numbers if served.suggester else {}
        pages = {page for view in views for page in (view.url, view.source) if page and page not in known}
        costs = {digest(page): len(page) + _PAGE_OVERHEAD for page in pages}
        pairs = [(digest(view.url), digest(view.source)) for view in views]
        return await served.query(crowds.count, address, digest(str(views[0].visitor)), pairs, costs)
