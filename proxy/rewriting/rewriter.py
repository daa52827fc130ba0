"""The page rewriter: bytes in, bytes out, with the same result wherever the chunks are cut.

It copies the page and inserts the scripts, the link ids and the <noscript>. The one thing that it replaces is the
origin's address in the attributes that `mapping` names, when visitors know the site by another.
"""

import codecs
import re
from typing import NamedTuple

from proxy.rewriting import charsets, editable, mapping
from proxy.rewriting.charsets import SkipPageError
from proxy.rewriting.insertions import Insertions
from recommender.markup import tags
from recommender.markup.link_ids import LinkIds, without

_CONTAINERS = (b"noscript", b"template")
_CONTAINER_ENDS = (b"/noscript", b"/template")
_HANDLER = re.compile(rb"""[\s"'/]on[a-z]+\s*=|javascript:""", re.I)
_BODY_ENDS = (b"/body", b"/html")
_BODY = tags.wanted([b"a", *_BODY_ENDS], but_plain_links=True)
_BODY_WITH_ADDRESSES = tags.wanted(
    [*mapping.ADDRESSES, *_BODY_ENDS, *_CONTAINERS, *_CONTAINER_ENDS], but_plain_links=True
)
_IN_HEAD = frozenset(b"html head base basefont bgsound link meta noframes script style title".split())
_LONG_TAG_BYTES = 16 << 10
_FREE_RESCAN_BYTES = 4 << 20
_BYTES_FOR_A_TAG = 64


class RewriterState(NamedTuple):
    """All that the rewriting of further text depends on, but for the links that have been numbered."""

    unfinished: bytes
    open_in_scanner: tags.Open
    editable: tuple[bytes, int]
    still_to_insert: tuple[bool, bool, bytes]
    met_so_far: tuple[bytes | None, int, int, bool, bool, bool, bool]


class Rewriter:
    """Rewrites one page, a chunk at a time.

    `own` matches the site's addresses. `moved` matches the origin's among them, to be mapped to `insertions.origin`.
    """

    def __init__(
        self,
        insertions: Insertions,
        own: re.Pattern[bytes],
        moved: re.Pattern[bytes] | None = None,
        charset: bytes | None = None,
    ) -> None:
        self.skipped: str | None = None  # why the page got no script
        self.work = 0  # so far, in about the time that one tag takes
        self._insertions = insertions
        self._own = own
        self._ids = LinkIds(own)
        self._moved = moved
        self._charset = charset
        self._scanner = tags.Scanner(tags.EVERYTHING)
        self._held: bytes | None = b""  # the start of the page, until its charset is settled
        self._passing = False
        self._prefix = 0
        self._seen_tag = self._seen_text = self._has_base = self._body_ended = False
        self._in_head = True
        self._containers = 0
        self._to_reroute = insertions.rerouted  # empty once that script is in
        self._is_reroute_due = False
        self._editable = editable.Editable()
        self._lowered = b""  # the text that is being scanned
        self._may_edit = self._may_map = False
        self._out: list[bytes] = []
        self._copied = 0
        self._unscanned = bytearray()
        self._rescanned = 0

    def feed(self, chunk: bytes) -> bytes:
        unfinished = len(self._scanner.text) - self._scanner.done
        if unfinished > _LONG_TAG_BYTES and not self._passing:
            self._unscanned += chunk
            if not self._is_worth_rescanning(unfinished, chunk):
                return b""
            self._rescanned += unfinished
            chunk, self._unscanned = bytes(self._unscanned), bytearray()
        return self._step(chunk, complete=False)

    def copy(self, chunk: bytes) -> bytes:
        """Stop rewriting. Return what was held back and `chunk`, as they are."""
        if self._passing:
            return chunk
        self._passing = True
        self.skipped = "compression" if self._in_head else self.skipped
        unsent, self._unscanned = bytes(self._unscanned), bytearray()
        return (self._held or self._scanner.text[self._scanner.done :]) + unsent + chunk

    def _is_worth_rescanning(self, unfinished: int, chunk: bytes) -> bool:
        """An unfinished tag is scanned from its start. To do that for every chunk would take quadratic time."""
        if unfinished + len(self._unscanned) > tags.MAX_TAG_BYTES:
            return True
        return b">" in chunk and (self._rescanned < _FREE_RESCAN_BYTES or len(self._unscanned) >= unfinished)

    def finish(self) -> bytes:
        out = self._step(bytes(self._unscanned), complete=True)
        if self._passing:
            return out
        scanner = self._scanner
        # In a page cut off inside a tag, a comment or a script, more markup would only be garbled.
        if self._seen_tag and scanner.between_tags and not self._containers:
            out += self._script() if self._in_head else b""
            out += b"" if self._body_ended else self._insertions.noscript(self._has_base)
        return out + scanner.text[scanner.done :]

    def _step(self, chunk: bytes, complete: bool) -> bytes:
        if self._passing:
            return chunk
        unsent = self._held or self._scanner.text[self._scanner.done :]
        try:
            return self._rewrite(chunk) if self._held is None else self._begin(self._held + chunk, complete)
        except Exception as error:
            self.skipped = str(error) if isinstance(error, SkipPageError) else "error"
            self._passing = True
            return unsent + chunk

    def _begin(self, start: bytes, complete: bool) -> bytes:
        prefix = charsets.prefix_length(start, self._charset, complete)
        if prefix is None:
            self._held = start
            return b""
        self._held = None
        if start.startswith(codecs.BOM_UTF8):
            self._charset = b"utf-8"
            return start[:prefix] + self._rewrite(start[prefix:])
        self._prefix = prefix
        return self._rewrite(start)

    def _rewrite(self, chunk: bytes) -> bytes:
        self.work += len(chunk) // _BYTES_FOR_A_TAG + chunk.count(b"<")
        self._out, self._copied = [], 0
        for name, token in self._scanner.scan(chunk, self._plain_links, self._preview):
            if self._to_reroute:
                self._reroute(name, token)
            if self._in_head:
                self._head_token(name, token)
            elif self._to_reroute:
                self._count_container(name)
            if name == b"a":
                self._link(token)
            elif name in _BODY_ENDS:
                self._end_body(token)
            elif self._may_map and name in mapping.ADDRESSES and not self._editable.depth:
                self._map(name, token)
            if self._may_edit:
                self._editable.follow(name, token)
        self._prefix = 0
        self._out.append(self._scanner.text[self._copied : self._scanner.done])
        return b"".join(self._out)

    def _state(self) -> RewriterState:
        met = self._seen_tag, self._seen_text, self._has_base, self._is_reroute_due
        return RewriterState(
            *self._scanner.state(),
            (self._editable.name, self._editable.depth),
            (self._in_head, self._body_ended, self._to_reroute),
            (self._charset, self._prefix, self._containers, *met),
        )

    def _restore(self, state: RewriterState) -> None:
        self._scanner.restore(state.unfinished, state.open_in_scanner)
        self._editable.name, self._editable.depth = state.editable
        self._in_head, self._body_ended, self._to_reroute = state.still_to_insert
        self._charset, self._prefix, self._containers, *met = state.met_so_far
        self._seen_tag, self._seen_text, self._has_base, self._is_reroute_due = met

    def _preview(self, lowered: bytes) -> None:
        self._may_edit = self._editable.depth > 0 or editable.ATTRIBUTE in lowered
        self._may_map = self._moved is not None and self._insertions.rerouted in lowered
        self._lowered = lowered
        self._choose_tags()

    def _choose_tags(self) -> None:
        """Read every tag of the body only where the text may hold one that the quick patterns would miss."""
        if self._in_head:
            return
        if self._may_edit or (self._to_reroute and self._to_reroute in self._lowered):
            self._scanner.want = tags.EVERY_TAG
        else:
            self._scanner.want = _BODY_WITH_ADDRESSES if self._may_map or self._to_reroute else _BODY

    def _reroute(self, name: bytes, token: tags.Token) -> None:
        """Insert the rerouting script before the first script, or the first event handler that names the origin."""
        if self._containers or self._scanner.in_foreign:
            return
        text, at = token["token"], token.start("token")
        self._is_reroute_due |= name == b"script" or (self._to_reroute in text and bool(_HANDLER.search(text)))
        if self._is_reroute_due and at >= self._prefix:
            self._put(at, at, self._insertions.reroute(self._has_base))
            self._to_reroute = b""
            self._choose_tags()

    def _count_container(self, name: bytes) -> bool:
        """Follow <noscript> and <template>, in which a script would not run. Return whether this is a tag of one."""
        step = (name in _CONTAINERS) - (name in _CONTAINER_ENDS)
        self._containers = max(0, self._containers + step)
        return step != 0

    def _put(self, start: int, end: int, text: bytes) -> None:
        if start >= self._prefix:
            self._out += (self._scanner.text[self._copied : start], text)
            self._copied = end

    def _head_token(self, name: bytes, token: tags.Token) -> None:
        self.work += not name  # text in the head is read a byte at a time
        if not name and not self._seen_tag:
            # Many servers label JSON and plain answers as HTML. Text alone is not a page.
            if not self._seen_text and token["token"] in (b"{", b"[", b'"'):
                raise SkipPageError("not HTML")
            self._seen_text = True
            return
        self._seen_tag = True
        if self._count_container(name) or self._containers:
            pass
        elif name in _IN_HEAD:
            self._read_head_tag(name, token)
        elif name == b"/head" or name.removeprefix(b"/") not in _IN_HEAD or name == b"/html":
            at = token.start("token")
            if at >= self._prefix:
                self._put(at, at, self._script())
                self._choose_tags()

    def _read_head_tag(self, name: bytes, tag: tags.Token) -> None:
        if name == b"base":
            self._has_base = True
        elif name == b"html" and any(tags.find_attribute(tag, mark) for mark in (b"amp", "⚡".encode())):
            raise SkipPageError("AMP")
        elif name == b"meta":
            self._charset = self._charset or charsets.declared_charset(tag)
            if mapping.http_equiv(tag) == b"content-security-policy":
                self._insertions.policies.add((tags.attribute(tag, b"content") or b"").decode("latin-1"))

    def _script(self) -> bytes:
        self._in_head = False
        script = self._insertions.script(self._has_base)
        if script is None:
            self.skipped = "policy"
        return script or b""

    def _plain_links(self, start: int, end: int) -> None:
        """Give ids to all the plainly written links of a stretch at once, which is quicker than `_link` for each."""
        parts = tags.PLAIN_LINK.split(self._scanner.text[start:end])
        if len(parts) == 1:
            return
        hrefs = parts[2::3]
        targets = without(self._own, hrefs)
        ids = self._ids.of_targets(targets)
        if self._moved is not None and targets is not hrefs:
            hrefs = without(self._moved, hrefs, self._insertions.origin.encode())
        parts[2::3] = map(b'" data-fp="'.join, zip(hrefs, ids, strict=True))
        self._put(start, end, b"".join(parts))

    def _link(self, tag: tags.Token) -> None:
        if (span := tags.find_attribute(tag, b"href")) is None:
            return
        start, end = span
        self.work += (tag.end() - tag.start("token")) // 16  # its attributes and entities are read one by one
        attribute = b' data-fp="%b"' % self._ids.next(tags.value_of(tag.string[start:end]))
        if self._editable.depth:  # it has taken its number, so that later links keep theirs
            return
        self._map(b"a", tag)
        # After `href=` with no value, the attribute would become the value.
        at = end if end > start else tag.end("name")
        self._put(at, at, attribute)

    def _end_body(self, tag: tags.Token) -> None:
        if not self._body_ended and not self._in_head:
            self._body_ended = True
            self._put(tag.start("token"), tag.start("token"), self._insertions.noscript(self._has_base))

    def _map(self, name: bytes, tag: tags.Token) -> None:
        if self._may_map and self._moved and (origin := mapping.origin_in(name, tag, self._moved)):
            self._put(origin.start(), origin.end(), self._insertions.origin.encode())
