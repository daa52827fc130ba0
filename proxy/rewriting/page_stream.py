"""Decompressing, rewriting and compressing one page as it streams through."""

from collections.abc import Callable

from proxy.rewriting.codings import Coding
from proxy.rewriting.rewriter import Rewriter

MAX_INFLATED_AT_ONCE = 16 << 20
# Just above the most that gzip can do, so only a Brotli or zstd bomb gets past it.
MAX_RATIO = 1100
# The rewriter's work must follow what was sent, and not what that inflates to. Beyond it, the page is only copied.
FREE_WORK = 100_000
_BYTES_FOR_WORK = 4


class PageStream:
    """A mitmproxy `stream` callable. It gets b"" at the end, must never return that, and must never raise.

    Until something has been sent it can still fall back to the site's own bytes. After that, a body that cannot
    be decoded can only be cut off, as it would be for the browser too.
    """

    def __init__(
        self, rewriter: Rewriter, coding: Coding, skipped: Callable[[str], None], abort: Callable[[], None]
    ) -> None:
        self.succeeded = False
        self._rewriter = rewriter
        self._coding = coding
        self._skipped = skipped
        self._abort = abort
        self._unsent: list[bytes] | None = []
        self._allowance = MAX_INFLATED_AT_ONCE
        self._work = FREE_WORK
        self._step: Callable[[bytes], bytes] = self._transform

    def __call__(self, chunk: bytes) -> list[bytes]:
        out = self._step(chunk)
        return [out] if out else []

    def _transform(self, chunk: bytes) -> bytes:
        if self._unsent is None:
            self._allowance += MAX_RATIO * len(chunk)
        else:
            self._unsent.append(chunk)
        try:
            out = self._more(chunk) if chunk else self._end()
        except Exception:
            return self._give_up()
        if out:
            self._unsent = None
        return out

    def _more(self, chunk: bytes) -> bytes:
        out = []
        self._work += len(chunk) // _BYTES_FOR_WORK
        for piece in self._coding.decode(chunk):
            self._allowance -= len(piece)
            if self._allowance < 0:
                raise OverflowError
            rewritten = self._rewriter.feed(piece) if self._rewriter.work <= self._work else self._rewriter.copy(piece)
            if rewritten:
                out.append(self._coding.encode(rewritten))
        return b"".join(out)

    def _end(self) -> bytes:
        rest = self._rewriter.finish()
        if self._rewriter.skipped:
            self._skipped(self._rewriter.skipped)
        self.succeeded = not self._rewriter.skipped
        if not rest and self._unsent is not None:
            return b"".join(self._unsent)
        return (self._coding.encode(rest) if rest else b"") + self._coding.finish()

    def _give_up(self) -> bytes:
        self._skipped("compression")
        if self._unsent is None:
            self._step = lambda _: b""
            self._abort()
            return b""
        self._step = lambda chunk: chunk
        return b"".join(self._unsent)
