"""Caches of results, so that a page that stays open costs little."""

import contextlib
import threading
import time
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import polars as pl
from cachetools import LRUCache

from recommender.analysis.chances import AbsorbingChain

_REST, _LONGEST_REST_SECONDS = 75, 60
_MOST_BYTES, _LEAST_BYTES = 48_000_000, 500_000
_MOST_IN_BACKGROUND = 8


def rest_after(processor_seconds: float, longest: float = _LONGEST_REST_SECONDS) -> float:
    """Return for how many seconds a piece of work is not repeated, so that it takes a small share of the time."""
    return min(_REST * processor_seconds, longest)


class _Entry(NamedTuple):
    value: Any
    version: int
    good_until: float


class Cache:
    """Results by key. One that was made from an older version of the views is reused while it rests."""

    def __init__(self) -> None:
        self._entries: LRUCache[Hashable, _Entry] = LRUCache(_MOST_BYTES, lambda one: _LEAST_BYTES + _size(one.value))
        self._lock = threading.RLock()  # one at a time, or each request would add its own peak of memory
        self.background: Latest[Any] = Latest()

    def get[T](self, key: Hashable, version: int, make: Callable[[], T], *, exact: bool) -> T:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None or (entry.version < version and (exact or time.time() > entry.good_until)):
                began = time.process_time()
                entry = _Entry(make(), version, time.time() + rest_after(time.process_time() - began))
                with contextlib.suppress(ValueError):  # too large to keep
                    self._entries[key] = entry
            value: T = entry.value
            return value


def _size(value: object) -> float:
    if isinstance(value, pl.DataFrame | pl.Series | AbsorbingChain):
        return value.estimated_size()
    if isinstance(value, dict):
        value = tuple(value.values())
    return sum(map(_size, value)) if isinstance(value, tuple) else 0


class _Task[T](NamedTuple):
    basis: weakref.ref[object]
    newest: Future[T]
    earlier: Future[T] | None


class Latest[T]:
    """Makes values in a thread, and gives the last that was finished to those who cannot wait."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._tasks: LRUCache[Hashable, _Task[T]] = LRUCache(_MOST_IN_BACKGROUND)

    def get(self, key: Hashable, basis: object, make: Callable[[], T], seconds: float | None) -> T:
        """Return what `make` gives, calling it again when `basis` is another object.

        Raise TimeoutError if there is no value yet after `seconds`.
        """
        with self._lock:
            task = self._tasks.get(key)
            if task is None or (task.basis() is not basis and (task.newest.done() or seconds is None)):
                earlier = task.newest if task and task.newest.done() else None
                task = self._tasks[key] = _Task(weakref.ref(basis), self._pool.submit(make), earlier)
        wait([task.newest], seconds)
        return (task.newest if task.newest.done() or task.earlier is None else task.earlier).result(0)
