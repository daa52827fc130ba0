"""Rationing the fetches that come on top of the crawl."""

import time


class TokenBucket:
    """A token bucket of requests, which may be overdrawn once."""

    def __init__(self, burst: int, per_minute: int) -> None:
        self._seconds = 60 / per_minute
        self._credit = burst * self._seconds
        self._spent_until = 0.0

    def has_room(self) -> bool:
        return self._spent_until + self._seconds <= time.time()

    def spend(self, requests: int = 1) -> None:
        self._spent_until = max(self._spent_until, time.time() - self._credit) + requests * self._seconds
