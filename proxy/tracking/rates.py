"""Limits on what one address may do. They are kept in this process's memory alone."""

import ipaddress
import logging
import secrets
import time
from collections import Counter, OrderedDict

from proxy.addresses import parse_address
from recommender.store.salts import today

logger = logging.getLogger(__name__)

_MAX_PAIRS = 200_000


def subscriber(address: str) -> str:
    """One IPv6 customer has a whole /64."""
    parsed = parse_address(address)
    return f"{int(parsed) >> 64:x}" if isinstance(parsed, ipaddress.IPv6Address) else address


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._began = time.monotonic()
        self._used: Counter[str] = Counter()

    def allows(self, address: str, amount: int = 1) -> bool:
        if (now := time.monotonic()) - self._began >= 60:
            self._began, self._used = now, Counter()
        key = subscriber(address)
        if self._used[key] + amount > self._per_minute:
            return False
        self._used[key] += amount
        return True


class CrowdLimit:
    """How many visitors one address can be in a day. When memory runs short, the quietest address is forgotten."""

    def __init__(self, per_day: int) -> None:
        self._per_day = per_day
        self._begin(today())

    def _begin(self, day: int) -> None:
        self._day, self._salt, self._pairs, self._warned = day, secrets.token_hex(), 0, False
        self._visitors: OrderedDict[int, list[int]] = OrderedDict()

    def admits(self, address: str, visitor: int) -> bool:
        if (day := today()) != self._day:
            self._begin(day)
        key = hash(self._salt + subscriber(address))
        known = self._visitors.setdefault(key, [])
        self._visitors.move_to_end(key)
        if visitor in known:
            return True
        if len(known) >= self._per_day:
            self._warn()
            return False
        known.append(visitor)
        self._pairs += 1
        while self._pairs > _MAX_PAIRS:
            self._pairs -= len(self._visitors.popitem(last=False)[1])
        return True

    def _warn(self) -> None:
        if not self._warned:
            self._warned = True
            logger.warning(
                "One address has passed visitors_per_address today. If it is a server in front of Footpath, "
                "have it send X-Forwarded-For and list it in trusted_proxies."
            )
