"""A limit on what one address may do in a minute. Addresses are held in memory for that minute only."""

import ipaddress
import time
from collections import Counter

from proxy.addresses import parse_address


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
