"""A cache for results that can take seconds to make, which gives the previous one meanwhile."""

import threading
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from cachetools import LRUCache

_MOST_KEPT = 8


@dataclass
class _Entry[T]:
    basis: weakref.ref[object]
    newest: Future[T]
    earlier: Future[T] | None


class Latest[T]:
    """Makes values in a thread, and gives the last that was finished to those who cannot wait."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._entries: LRUCache[Hashable, _Entry[T]] = LRUCache(_MOST_KEPT)

    def get(self, key: Hashable, basis: object, make: Callable[[], T], seconds: float | None) -> T:
        """Return what `make` gives, calling it again when `basis` is another object.

        Raise TimeoutError if there is no value yet after `seconds`.
        """
        with self._lock:
            entry = self._entries.get(key)
            if entry is None or (entry.basis() is not basis and (entry.newest.done() or seconds is None)):
                earlier = entry.newest if entry and entry.newest.done() else None
                entry = self._entries[key] = _Entry(weakref.ref(basis), self._pool.submit(make), earlier)
        wait([entry.newest], seconds)
        return (entry.newest if entry.newest.done() or entry.earlier is None else entry.earlier).result(0)
