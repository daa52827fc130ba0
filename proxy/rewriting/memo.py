"""A rewriter that caches pieces of pages. A dynamic page differs in a few bytes, and shares its menus with others.

The rewriter gives the same result wherever a page is cut, so a page is cut at places that its own content decides.
A piece that meets the rewriter in the same state as before gives the same output and the same next state. Only the
numbers in its link ids depend on what came earlier in the page, and those are filled in each time.

A piece is cached when it is seen for the second time, so one with a token in it never takes up room.
"""

import re
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from proxy.rewriting.insertions import Insertions
from proxy.rewriting.rewriter import Rewriter, RewriterState

MAX_BYTES = 32 << 20
MAX_SEEN = 50_000
SHORTEST_PIECE = 256
_NEAR = 1024
_LONGEST_PIECE = 128 << 10
_LONGEST_UNFINISHED = 1024  # of a tag that a cut fell in, and that each further piece would scan again
_BYTES_A_PIECE, _BYTES_A_LINK = 1000, 40
# These are far enough apart that, after a change, the cuts soon fall in the same places again.
_LANDMARK = re.compile(
    rb"<(?:nav|[uod]l|table|section|article|main|header|footer|aside|form|h[1-4]|script|style|/head|/body)[ >]"
)
_ID = re.compile(rb'( data-fp="([0-9a-f]{8})-)\d+')


@dataclass(slots=True, weakref_slot=True)
class Piece:
    text: bytes
    template: bytes  # the output, with %d for each link's number
    digests: list[int]  # of those links' targets
    after: RewriterState
    work: int
    size: int
    # The piece that came next last time. To compare with it is much quicker than to cut and look up.
    successor: Callable[[], "Piece | None"] = lambda: None


class Memo:
    """A worker's cache of pieces. The oldest are evicted first, and come back if they are still in use."""

    def __init__(self) -> None:
        self.size = 0
        self.pieces: OrderedDict[Hashable, Piece] = OrderedDict()
        self._seen: set[int] = set()

    def was_seen(self, text: bytes) -> bool:
        """Note a text, and return whether it was seen before."""
        if (digest := hash(text)) in self._seen:
            return True
        if len(self._seen) >= MAX_SEEN:
            self._seen.clear()
        self._seen.add(digest)
        return False

    def add(self, key: Hashable, piece: Piece) -> None:
        self.pieces[key] = piece
        self.size += piece.size
        while self.size > MAX_BYTES:
            self.size -= self.pieces.popitem(last=False)[1].size


def _next_cut(chunk: bytes, earliest: int) -> int:
    """Cut before a landmark if one is near, and else before any tag, so that a token spoils only a short piece."""
    if landmark := _LANDMARK.search(chunk, earliest, earliest + _NEAR):
        return landmark.start()
    return len(chunk) if (tag := chunk.find(b"<", earliest + _NEAR)) < 0 else tag


class MemoRewriter(Rewriter):
    def __init__(
        self,
        memo: Memo,
        insertions: Insertions,
        own: re.Pattern[bytes],
        moved: re.Pattern[bytes] | None = None,
        charset: bytes | None = None,
    ) -> None:
        super().__init__(insertions, own, moved, charset)
        self._memo = memo
        self._addresses = own.pattern, moved and moved.pattern, insertions.origin
        self._last: Piece | None = None  # just replayed. The rewriter has yet to take on the state after it.

    def _rewrite(self, chunk: bytes) -> bytes:
        out = []
        done = start = 0  # what lies between them is new, and is rewritten in one go
        while start < len(chunk):
            end = _next_cut(chunk, max(start + SHORTEST_PIECE, self._prefix))
            if end - start <= _LONGEST_PIECE and self._memo.was_seen(text := chunk[start:end]):
                if done < start:
                    out.append(self._rewrite_uncached(chunk[done:start]))
                    done = start
                state = self._last.after if self._last else self._state()
                if len(state.unfinished) > _LONGEST_UNFINISHED:
                    break
                if piece := self._memo.pieces.get(key := (text, state, self._addresses)):
                    written, end = self._replay(piece, chunk, end)
                else:
                    written = self._record(key, text, state)
                out.append(written)
                done = end
            start = end
        if done < len(chunk) or not chunk:
            out.append(self._rewrite_uncached(chunk[done:]))
        self._catch_up()
        return b"".join(out)

    def _catch_up(self) -> None:
        if self._last:
            self._restore(self._last.after)
            self._last = None

    def _rewrite_uncached(self, text: bytes) -> bytes:
        self._catch_up()
        return super()._rewrite(text)

    def _replay(self, piece: Piece, chunk: bytes, end: int) -> tuple[bytes, int]:
        """Return the output of a piece that ends at `end` and of its successors in the chunk, and where those end."""
        # A scrap at the end of a chunk would match too often, and lead the next cuts astray.
        if self._last and len(piece.text) >= SHORTEST_PIECE:
            self._last.successor = weakref.ref(piece)
        templates, digests, work = [piece.template], piece.digests.copy(), piece.work
        while (guess := piece.successor()) and chunk.startswith(guess.text, end):
            piece = guess
            templates.append(piece.template)
            digests += piece.digests
            work += piece.work
            end += len(piece.text)
        self._last = piece
        self.work += work
        return b"".join(templates) % self._ids.numbers(digests), end

    def _record(self, key: Hashable, text: bytes, state: RewriterState) -> bytes:
        given, work, policies = self._ids.given, self.work, self._insertions.policies.count
        written, after = self._rewrite_uncached(text), self._state()
        # The insertions differ from one response to the next.
        if after.still_to_insert != state.still_to_insert or self._insertions.policies.count != policies:
            return written
        digests = [int(digest, 16) for _, digest in _ID.findall(written)]
        # Each id in the output must be one of ours, and each of ours must be there.
        if len(digests) == self._ids.given - given and b"data-fp" not in state.unfinished + text:
            template = _ID.sub(rb"\1%d", written.replace(b"%", b"%%"))
            size = sum(map(len, (state.unfinished, text, template, after.unfinished)))
            size += _BYTES_A_PIECE + _BYTES_A_LINK * len(digests)
            self._memo.add(key, Piece(text, template, digests, after, self.work - work, size))
        return written
