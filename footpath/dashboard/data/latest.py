"""Work that is usually quick, but takes seconds on a site of many pages."""

import threading
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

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
        self._entries: dict[Hashable, _Entry[T]] = {}

    def get(self, key: Hashable, basis: object, make: Callable[[], T], seconds: float | None) -> T:
        """It is made again when `basis` is another object. Raise TimeoutError if there is none after `seconds`."""
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is None or (entry.basis() is not basis and (entry.newest.done() or seconds is None)):
                earlier = entry.newest if entry and entry.newest.done() else None
                entry = _Entry(weakref.ref(basis), self._pool.submit(make), earlier)
            self._entries[key] = entry
            if len(self._entries) > _MOST_KEPT:
                del self._entries[next(iter(self._entries))]
        wait([entry.newest], seconds)
        return (entry.newest if entry.newest.done() or entry.earlier is None else entry.earlier).result(0)
