"""Detecting real edits to a page's text, as against noise and changes of the site's template. No I/O.

A page whose sentences differ from last time is fetched again at once, which exposes text that differs on every
request. Then two other pages, the witnesses, are fetched, which exposes a change of the template. Then the page is
fetched a last time, and a difference that still stands is an edit.
"""

import hashlib
import heapq
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import partial
from itertools import batched, chain, islice

from cachetools import LRUCache

from recommender.catalog import reader
from recommender.catalog.main_text import is_todays_date
from recommender.catalog.page import Edit, Note, Suspicion
from recommender.catalog.words import clipped
from recommender.crawler.responses import http_date

WITNESSES = 2
TEMPLATE_PAGES = WITNESSES + 1  # a sentence that comes or goes on this many pages is the template's
HASH_BYTES = 6
MAX_EDITS, MAX_EDIT_LENGTH = 20, 300  # the sentences that are kept of a page, and their characters
_MAX_FLEETING = 100
_SHORTEST_STORY = 70  # characters
_MAX_SUSPECTED = 200
_MAX_REMEMBERED = 50_000
_MAX_CANDIDATES = 2000  # for a witness, beside the pages that the suspect links to


class Changes:
    """Detects edits by comparing each fetch of a page with the last."""

    def __init__(self, notes: Mapping[str, Note], *, keeps_edits: bool = False) -> None:
        self._notes, self._keeps_edits = notes, keeps_edits
        # For each sentence, the pages on which it lately came or went.
        self._moved = LRUCache[bytes, set[str]](_MAX_REMEMBERED)
        self._witnessing: set[str] = set()
        for url, note in notes.items():
            if note.suspicion:
                self._note_moves(url, _unpack(note.suspicion.added + note.suspicion.removed))

    def observe(
        self, url: str, note: Note, sentences: list[str], *, is_product: bool = False, viewed: float = 0
    ) -> list[str]:
        """Compare a page's sentences with the stored ones and update its new `note`. Return the pages to fetch next.

        `viewed` is the time of the first view since the last fetch, where that is known.
        """
        old = self._notes.get(url) or Note()
        note.changed, note.appeared, note.text, note.fleeting = old.changed, old.appeared, old.text, old.fleeting
        note.edits = old.edits
        note.reader = old.reader if note.refusal else reader.VERSION
        if note.refusal:
            return []
        # A template that stamps every request as the publication must not make the page new for ever.
        note.published = min(note.published, old.published) or note.published
        # Another version of the reader found other sentences in the same page, so its text is no baseline.
        before = _unpack(old.text) if old.reader == reader.VERSION else set()
        now = set(map(_hash, sentences))
        if note.listing and not set(note.content) <= set(old.leads):
            before = set()  # its text comes and goes with its links, which need no second fetch
        if note.noindex != old.noindex:
            before = set()  # a wiki's refusal has come or gone
        if is_product and before:
            # Its price, stock and delivery come and go in short lines, so only a new sentence of its story counts.
            before = (before & now) | {_hash(sentence) for sentence in sentences if _may_be_price_or_stock(sentence)}
        today = datetime.fromtimestamp(note.checked, UTC).date()
        passing = {_hash(sentence) for sentence in sentences if is_todays_date(sentence, today)}
        if old.suspicion and before:
            passing |= before ^ now
        fresh = _pack(passing - _unpack(old.fleeting))
        note.text, note.fleeting = _pack(now), (fresh + old.fleeting)[: _MAX_FLEETING * HASH_BYTES]
        ignored = passing | _unpack(note.fleeting)
        edited: set[bytes] = set()
        if before and old.suspicion:
            edited = self._try_again(note, old.suspicion, ignored)
        elif before:
            self._note_moves(url, before ^ now)
            note.suspicion = self._suspicion(now - before, before - now, ignored, _time_of_change(old, note, viewed))
        if self._keeps_edits and (edited or old.edits):
            added = {one: note.changed for one in map(_hash, sentences) if one in edited}
            kept = self._own(now.intersection(old.edits), ignored) - edited
            note.edits = dict(
                islice(chain(added.items(), (one for one in old.edits.items() if one[0] in kept)), MAX_EDITS)
            )
        if note.suspicion is None:
            self._witnessing.discard(url)
            return []
        return [*self._witnesses(url, note.leads), url] if note.suspicion.repeated else [url]

    def _try_again(self, note: Note, suspicion: Suspicion, ignored: set[bytes]) -> set[bytes]:
        """Return the sentences that the edit added, if this fetch confirms one."""
        standing = self._suspicion(_unpack(suspicion.added), _unpack(suspicion.removed), ignored, suspicion.time)
        if standing and suspicion.repeated:
            note.changed = standing.time
            return self._own(_unpack(standing.added), ignored)
        if standing:
            # It keeps the sentences first suspected, so that they are weighed alike each time.
            note.suspicion = Suspicion(suspicion.added, suspicion.removed, suspicion.time, repeated=True)
        return set()

    def _own(self, hashes: set[bytes], ignored: set[bytes]) -> set[bytes]:
        return {one for one in hashes - ignored if len(self._moved.get(one, ())) < TEMPLATE_PAGES}

    def _suspicion(self, added: set[bytes], removed: set[bytes], ignored: set[bytes], time: float) -> Suspicion | None:
        own = partial(self._own, ignored=ignored)
        # A removed sentence may only have made way for one that is ignored, as a counter's last value does.
        if not own(added) and not (own(removed) and len(removed) > len(added)):
            return None
        # The page's own sentences go first, since the list is cut short.
        kept = [b"".join([*own(hashes), *hashes - own(hashes)][:_MAX_SUSPECTED]) for hashes in (added, removed)]
        return Suspicion(kept[0], kept[1], time)

    def _note_moves(self, url: str, hashes: Iterable[bytes]) -> None:
        for one in hashes:
            pages = self._moved.setdefault(one, set())
            if len(pages) < TEMPLATE_PAGES:
                pages.add(url)

    def _witnesses(self, url: str, leads: Iterable[str]) -> list[str]:
        """Choose the nearby pages that were fetched longest ago. A witness gets none, or one edit could cascade."""
        if url in self._witnessing:
            return []
        folder = url.rstrip("/").rpartition("/")[0] + "/"
        candidates = {
            one: self._notes[one] for one in chain(leads, islice(self._notes, _MAX_CANDIDATES)) if one in self._notes
        }
        others = (
            (not other.startswith(folder) or other == folder, note.checked, other)
            for other, note in candidates.items()
            if note.text and note.reader == reader.VERSION and other != url
            if not (note.refusal or note.overruled or note.suspicion)
        )
        chosen = [other for *_, other in heapq.nsmallest(WITNESSES, others)]
        self._witnessing.update(chosen)
        return chosen

    def confirm(self, url: str) -> None:
        """Record that the page answered 304 Not Modified."""
        self._witnessing.discard(url)


def edits_of(note: Note, as_written: Mapping[str, str]) -> tuple[Edit, ...]:
    """Return a note's edits in the page's own spelling. What is left of "Last modified: … by Ada" is none."""
    worded = as_written.items() if note.edits else ()
    texts = {_hash(plain): text for plain, text in worded if 2 * len(plain) >= len(text)}
    return tuple(Edit(time, clipped(texts[one], MAX_EDIT_LENGTH)) for one, time in note.edits.items() if one in texts)


def _may_be_price_or_stock(sentence: str) -> bool:
    return len(sentence) < _SHORTEST_STORY or any(map(str.isdigit, sentence))


def _time_of_change(old: Note, note: Note, viewed: float) -> float:
    """Return Last-Modified if it falls between the two fetches, or else the time of the second.

    Someone who `viewed` the page in between is taken to have seen the change, unless Last-Modified says otherwise.
    """
    stated = http_date(note.modified) + 1  # it is in whole seconds
    is_stated = old.checked < stated < note.checked
    changed = stated if is_stated else note.checked
    has_seen = viewed > old.checked and not (is_stated and stated - 1 > viewed)
    return min(changed, viewed - 0.001) if has_seen else changed


def _hash(sentence: str) -> bytes:
    return hashlib.blake2b(sentence.encode(errors="replace"), digest_size=HASH_BYTES).digest()


def _pack(hashes: Iterable[bytes]) -> bytes:
    return b"".join(sorted(hashes))


def _unpack(packed: bytes) -> set[bytes]:
    return set(map(bytes, batched(packed, HASH_BYTES)))
