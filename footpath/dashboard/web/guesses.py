"""Slows the guessing of tokens."""

import time

from cachetools import LRUCache

from proxy.tracking.rates import client_network

FREE = 10
SECONDS_FOR_EACH = 2
LONGEST_WAIT = 10
_ADDRESSES = 10_000


class Guesses:
    """After a few wrong tokens from an address, each further one waits its turn before it is checked.

    A right one waits too. If it did not, a guesser could take a slow answer for a refusal and try the next at once.
    """

    def __init__(self) -> None:
        self._paid_off: LRUCache[str, float] = LRUCache(_ADDRESSES)  # when each address's guesses are all forgiven

    def take_turn(self, address: str) -> float | None:
        """Count a guess, and return the seconds that it must wait. None means that too many wait already."""
        key, now = client_network(address), time.monotonic()
        paid_off = max(self._paid_off.get(key, now), now) + SECONDS_FOR_EACH
        if (wait := paid_off - now - FREE * SECONDS_FOR_EACH) > LONGEST_WAIT:
            return None
        self._paid_off[key] = paid_off
        return max(0, wait)

    def forgive(self, address: str) -> None:
        """Take back the one guess that was right. Others stand, as several people can share an address."""
        if (key := client_network(address)) in self._paid_off:
            self._paid_off[key] -= SECONDS_FOR_EACH
