"""Lets a visit that is in progress at midnight UTC finish under its pseudonym.

In the day's last half hour each visit is noted under a hash with the next day's salt. So the old salt can go at
midnight, and only those visits can be recognised after it, each until it ends.
"""

import math
import time
from collections.abc import Awaitable, Callable

from cachetools import TLRUCache

from proxy.site.state import Arrival
from recommender.store import salts
from recommender.store.salts import CarriedVisit
from recommender.view import DAY_SECONDS, VISIT_PAUSE_SECONDS

_CACHE_SIZE = 100_000


class CarriedVisits:
    def __init__(self, hashed: Callable[[Arrival, str, int], Awaitable[int]]) -> None:
        """`hashed` hashes an address and a text with the salt of so many days ahead."""
        self._hashed = hashed
        # What this worker has seen, for when Redis is away.
        self._seen: TLRUCache[int, CarriedVisit] = TLRUCache(
            _CACHE_SIZE, lambda _, visit, __: visit.ends, lambda: time.time()
        )
        self._listed_day = 0
        self._listed: set[int] = set()

    async def visitor(self, arrival: Arrival, agent: str, daily: int, began: float | None = None) -> int:
        """Return the pseudonym of the visit that came over midnight, or else `daily`.

        `began` is when the newest view of a report began, in seconds. It prolongs the visit.
        """
        now, key = time.time(), hash((arrival.address, agent))
        day = int(now // DAY_SECONDS)
        stored = await self._stored(arrival, agent, now)
        ongoing = [one for one in (stored, self._seen.get(key)) if one and (began or now) <= one.ends]
        visitor = ongoing[0].visitor if ongoing else daily
        if began is None:
            return visitor
        visit = CarriedVisit(max([math.ceil(began) + VISIT_PAUSE_SECONDS, *(one.ends for one in ongoing)]), visitor)
        is_carried, passes_midnight = visitor != daily, visit.ends > (day + 1) * DAY_SECONDS
        if is_carried or passes_midnight:
            self._seen[key] = visit
        else:
            self._seen.expire()
        for ahead, is_due in enumerate((is_carried and visit != stored, passes_midnight)):
            if is_due:
                await arrival.served.query(salts.carry, day + ahead, await self._address(arrival, agent, ahead), visit)
        return visitor

    async def _stored(self, arrival: Arrival, agent: str, now: float) -> CarriedVisit | None:
        day, since_midnight = divmod(int(now), DAY_SECONDS)
        # No visit joins later, even from a machine whose clock is behind. From then on only those listed cost a call.
        if since_midnight > VISIT_PAUSE_SECONDS:
            if day != self._listed_day and (listed := await arrival.served.query(salts.still_carried, day)) is not None:
                self._listed_day, self._listed = day, listed
            if not self._listed or await self._address(arrival, agent, 0) not in self._listed:
                return None
        return await arrival.served.query(salts.carried_visit, await self._address(arrival, agent, 0))

    async def _address(self, arrival: Arrival, agent: str, days_ahead: int) -> int:
        # No User-Agent holds a line break, so this differs from the pseudonym of the visitor's next visit.
        return await self._hashed(arrival, f"{agent}\ncarried", days_ahead)
