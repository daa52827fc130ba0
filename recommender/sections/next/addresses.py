"""Guessing the page that a wrong address meant: it has a typo, was cut off, or the page has moved."""

import re
import zlib
from collections.abc import Sequence
from typing import Self
from urllib.parse import unquote

import numpy as np
from msgspec import Struct
from rapidfuzz import fuzz, process

from recommender.arrays import Ints, Vector
from recommender.content.model import Change
from recommender.sections.choices import Choice
from recommender.sections.context import Context, SharedModels
from recommender.sections.visit import Visit

# Likeness is from 0 to 100.
MIN_LIKENESS = 65
CONTAINED = 80  # of a name that has the wrong one at the start of a word
CLEAR = 80  # from here on there is little doubt of what was meant
NEAR_BEST = 15  # how far behind the best another page may be
WHOLE_PATH = 0.25  # its weight beside the name alone, since pages move between folders
_MIN_CONTAINED = 4  # characters
_CANDIDATES = 30
_COMPARED = 400  # the names with the most similar signatures
_SIGNATURE_BITS = 256
_LONGEST = 100
# An index file says nothing about its page, so it goes with its ending.
_ENDING = re.compile(r"(?:(?<=/)(?:index|default))?\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm)\b")
_FILE = re.compile(r"(?P<folder>.*/)(?P<stem>[^/.]+)(?P<ending>\.[^/]*)?/?")
_INDEX_NAMES = ("index", "default")
_START_NAMES = ("home", "main", "start", "welcome")  # index files on some servers, and ordinary pages on others
_GAP = re.compile(r"[\W_]+")


def meant(addresses: "Addresses", context: Context, visit: Visit) -> list[Choice]:
    """The pages with addresses like the current one, best first.

    On a "not found" page they include pages that were seen, and a clear match sets the visit's language and version.
    """
    scores = addresses.like(url := visit.trail[-1], context.models)
    if visit.missing:
        named_by_query = "?" in url and max(scores.values(), default=0) >= CLEAR  # as in /index.php?title=Tea
        if (folder := _folder_of_index(url)) and not named_by_query:
            scores |= {
                page: max(score, scores.get(page, 0)) for page, score in addresses.like(folder, context.models).items()
            }
        # A page may have gone since the crawl.
        scores = {page: score for page, score in scores.items() if unquote(context.address(page)) != unquote(url)}
    scores = {page: score for page, score in scores.items() if context.may_name(page)}
    least = max(scores.values(), default=0) - NEAR_BEST
    pages = [page for page in scores if scores[page] >= least]
    pages.sort(
        key=lambda page: (-scores[page], not visit.can_read(page), not visit.is_in_version(page), page in visit.seen)
    )
    if visit.missing and pages and scores[pages[0]] >= CLEAR and visit.current not in context.pages.titles:
        visit.read_in_edition_of(pages[0])
    return list(visit.fresh((Choice(page, "reason_meant") for page in pages), allow_seen=visit.missing))


def way_home(context: Context, visit: Visit) -> list[Choice]:
    """The home page, seen or not, for a "not found" page that has nothing else to offer."""
    content = context.models.content
    if not visit.missing or content.home < 0:
        return []
    homes = [content.home, *(content.twins == content.twins[content.home]).nonzero()[0].tolist()]
    choices = (Choice(page, "reason_start") for page in homes if context.address(page) != visit.trail[-1])
    return list(visit.fresh(choices, allow_seen=True))


class Addresses(Struct, frozen=True):
    """Sketches of each page's address, which spare comparing a wrong one with all of them."""

    paths: Ints  # a checksum of its words
    signatures: Ints  # a bit for each pair of characters in its name

    @classmethod
    def of(cls, urls: Sequence[str]) -> Self:
        parts = list(map(_parts, urls))
        letters = np.frombuffer("".join(name for _, name in parts).encode("utf-32-le", "replace"), np.uint32)
        owners = np.arange(len(parts), dtype=np.int32).repeat([len(name) for _, name in parts])
        pairs = (letters[:-1] * np.uint32(0x01000193) ^ letters[1:]) * np.uint32(0x9E3779B9) >> 24
        bits, within = np.zeros((len(parts), _SIGNATURE_BITS), bool), owners[:-1] == owners[1:]
        bits[owners[1:][within], pairs[within]] = True
        paths = np.array([zlib.crc32(path.encode(errors="replace")) for path, _ in parts], np.uint32)
        return cls(paths, np.packbits(bits, axis=1).view(np.uint64))

    def update(self, change: Change) -> None:
        pages, new = list(change.changed), self.of([page.url for page in change.changed.values()])
        change.draft.put(self.paths, pages, new.paths)
        change.draft.put(self.signatures, pages, new.signatures)

    def like(self, url: str, models: SharedModels) -> dict[int, float]:
        """Return the public pages with similar addresses, each with its likeness."""
        (path, name), wanted, index = _parts(url), self.of([url]), models.pages
        if not name:
            return {models.content.home: 100.0} if models.content.home in index.titles else {}
        same = np.flatnonzero((self.paths == wanted.paths[0]) & index.public[index.merged])
        exact = [int(index.merged[page]) for page in same[index.public[same].argsort(kind="stable")][-1:]]

        columns = list(zip(self.signatures.T, wanted.signatures[0], strict=True))
        shared = sum(np.bitwise_count(column & bits).astype(np.int16) for column, bits in columns)
        extra = sum(np.bitwise_count(column & ~bits).astype(np.int16) for column, bits in columns)
        public = np.flatnonzero(index.public)
        pages = np.sort(
            Vector(public, np.asarray(4 * shared - extra, np.float32)[public]).best(_COMPARED).pages
        ).tolist()
        parts = [_parts(index.urls[page]) for page in pages]
        names = [name for _, name in parts]
        near = process.extract(name, names, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=MIN_LIKENESS)
        likeness = {at: score for _, score, at in near}
        if len(name.strip()) >= _MIN_CONTAINED:
            for at in [at for at, other in enumerate(names) if name in other][:_CANDIDATES]:
                likeness[at] = max(likeness.get(at, 0), CONTAINED)
        return {
            pages[at]: (1 - WHOLE_PATH) * score + WHOLE_PATH * fuzz.ratio(path, parts[at][0])
            for at, score in likeness.items()
        } | dict.fromkeys(exact, 100.0)


def _folder_of_index(url: str) -> str:
    """Return the folder of an address that ends in an index file, even a mistyped one, or else ""."""
    if not (file := _FILE.fullmatch(url.partition("?")[0].lower())):
        return ""
    stem = file["stem"]
    is_like = stem in _START_NAMES or any(fuzz.ratio(stem, name) >= CLEAR for name in _INDEX_NAMES)
    return file["folder"] if stem in _INDEX_NAMES or (file["ending"] and is_like) else ""


def _parts(url: str) -> tuple[str, str]:
    """Return an address as words, and its last part that has any. Each word has a space before it."""
    segments = _ENDING.sub("", unquote(url).casefold()).split("/")
    parts = [" " + words for segment in segments if (words := _GAP.sub(" ", segment).strip())]
    return "".join(parts)[-2 * _LONGEST :], parts[-1][:_LONGEST] if parts else ""
