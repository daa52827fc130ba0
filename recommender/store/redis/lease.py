"""The lease that makes one of several learners the active one. Its holder must keep renewing it."""

import contextlib
from functools import cached_property

from redis.exceptions import LockError
from redis.lock import Lock

from recommender.store.redis.connection import SiteStore

SECONDS = 8


class Lease:
    def __init__(self, site: SiteStore) -> None:
        self._site = site

    @cached_property
    def _lock(self) -> Lock:
        """The lock, made on first use: making it connects, and Redis may be away."""
        lock: Lock = self._site.redis.lock(self._site.key("learner"), SECONDS, blocking=False, thread_local=False)
        return lock

    def hold(self) -> bool:
        """Renew the lease, or take it if it is free. False if another has it."""
        try:
            return bool(self._lock.reacquire())
        except LockError:
            # Redis keeps a deadline, which is far off if its clock has been set back since.
            if self._site.redis.pttl(self._lock.name) > 1000 * SECONDS:
                self._site.redis.pexpire(self._lock.name, 1000 * SECONDS)
            # A full Redis refuses even an attempt that would fail.
            return not self._lock.locked() and bool(self._lock.acquire())

    def release(self) -> None:
        with contextlib.suppress(LockError):
            self._lock.release()
