"""Rate limits by IP address, held only in this process's memory."""

import ipaddress
import logging
import secrets
import time
from collections import Counter

from cachetools import LRUCache

from proxy.addresses import parse_address
from recommender.store.salts import today

logger = logging.getLogger(__name__)

_MAX_PAIRS = 200_000


def client_network(address: str) -> str:
    """Return what an address counts as: itself, or for IPv6 its /64, since one customer has all of that."""
    parsed = parse_address(address)
    return f"{int(parsed) >> 64:x}" if isinstance(parsed, ipaddress.IPv6Address) else address


class RateLimit:
    """Limits what one address may use in a minute."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._began = time.monotonic()
        self._used: Counter[str] = Counter()

    def allows(self, address: str, amount: int = 1) -> bool:
        if (now := time.monotonic()) - self._began >= 60:
            self._began, self._used = now, Counter()
        key = client_network(address)
        if self._used[key] + amount > self._per_minute:
            return False
        self._used[key] += amount
        return True


class CrowdLimit:
    """Limits the visitors at one address in a day. When memory runs short, the quietest address is forgotten."""

    def __init__(self, per_day: int) -> None:
        self._per_day = per_day
        self._begin(today())

    def _begin(self, day: int) -> None:
        self._day, self._salt, self._warned = day, secrets.token_hex(), False
        self._visitors: LRUCache[int, tuple[int, ...]] = LRUCache(max(_MAX_PAIRS, self._per_day), getsizeof=len)

    def admits(self, address: str, visitor: int) -> bool:
        if (day := today()) != self._day:
            self._begin(day)
        key = self._key(address)
        known = self._visitors.get(key, ())
        if visitor in known:
            return True
        if len(known) >= self._per_day:
            if not self._warned:
                self._warned = True
                logger.warning(
                    "One address has passed visitors_per_address today. If it is a server in front of Footpath, "
                    "have it send X-Forwarded-For and list it in trusted_proxies."
                )
            return False
        self._visitors[key] = (*known, visitor)
        return True

    def earlier(self, address: str, visitor: int) -> int:
        """How many visitors came from an address today before this one."""
        known = self._visitors.get(self._key(address), ())
        return known.index(visitor) if visitor in known else len(known)

    def _key(self, address: str) -> int:
        return hash(self._salt + client_network(address))
