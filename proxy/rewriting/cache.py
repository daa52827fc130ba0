"""A cache of rewritten pages, which saves rewriting one that has not changed.

The origin is still asked every time. Earlier output is sent only for bytes that are equal to those that made it,
so what one visitor was sent can reach another only if the origin sent them the very same.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from cachetools import LRUCache

from proxy.rewriting.page_stream import PageStream

MAX_PAGE_BYTES = 2 << 20
MAX_BYTES = 64 << 20
_OVERHEAD = 200  # of one step, so that many small ones count too

type Steps = list[tuple[bytes, list[bytes]]]  # each chunk that came in, and what went out for it


class Recording(NamedTuple):
    steps: Steps
    size: int


def page_cache() -> LRUCache[Hashable, Recording]:
    return LRUCache(MAX_BYTES, getsizeof=lambda recording: recording.size)


class Replay:
    """A mitmproxy `stream` callable that sends the cached output for as long as the body matches the cached input.

    `key` must hold all that the output depends on, apart from the body.
    At the first byte that differs, a fresh PageStream is brought to the same state by the chunks that matched.
    So it is, unless it `may_buffer`, when a chunk ends where no cached one did.
    """

    def __init__(
        self,
        cache: LRUCache[Hashable, Recording],
        key: Hashable,
        fresh: Callable[[], PageStream],
        may_buffer: bool = True,
    ) -> None:
        self._may_buffer = may_buffer
        self._cache = cache
        self._key = key
        self._fresh = fresh
        self._known = cache[key].steps if key in cache else []
        self._matched = 0
        self._pending = b""
        self._stream: PageStream | None = None
        self._steps: Steps = []
        self._size = 0

    def __call__(self, chunk: bytes) -> list[bytes]:
        if self._stream is not None:
            return self._work(self._stream, chunk)
        self._pending += chunk
        out: list[bytes] = []
        # The last step is the end of the body, and its chunk is empty.
        for expected, answer in self._known[self._matched :]:
            if not expected:
                if not self._pending:
                    return out if chunk else out + answer
            elif self._pending.startswith(expected):
                self._pending = self._pending[len(expected) :]
                self._matched += 1
                out += answer
                continue
            elif chunk and (not self._pending or (self._may_buffer and expected.startswith(self._pending))):
                return out
            break
        return out + self._diverge(ended=not chunk)

    def _diverge(self, ended: bool) -> list[bytes]:
        stream = self._stream = self._fresh()
        self._size = len(str(self._key))
        for chunk, _ in self._known[: self._matched]:
            self._work(stream, chunk)
        out = self._work(stream, self._pending) if self._pending else []
        return out + self._work(stream, b"") if ended else out

    def _work(self, stream: PageStream, chunk: bytes) -> list[bytes]:
        out = stream(chunk)
        self._size += len(chunk) + sum(map(len, out)) + _OVERHEAD
        if self._size <= 2 * MAX_PAGE_BYTES:
            self._steps.append((chunk, out))
            # A page that was skipped must be counted each time.
            if not chunk and stream.succeeded:
                self._cache[self._key] = Recording(self._steps, self._size)
        return out
