"""Learning which URL patterns never give a public page, such as a wiki's edit forms. No I/O.

A shape is an address with one part left open and its other numbers blanked: `/wiki/*?action=edit&section=0`. An
address has one shape for each of its parts. Unlike in `urls.shape_of`, a number inside a word stays: giving up on an
old manual in /v1/ must not give up on /v2/.
"""

import re
import zlib
from collections.abc import Iterator, Mapping

from recommender.catalog.page import Note, Refusal

# A shape is given up when this many different parts have failed in it, and none has succeeded.
TRIES = 12
TOOL_TRIES = 3  # where the open part names the page that has the link, as in "edit this page"
DEFER_AFTER = 2  # after which its pages go to the end of the queue
SPOT_CHECK = 50  # one page in this many is fetched all the same

_PART = re.compile(r"(?<=[/=])[^/?&=#]+")
_NUMBER = re.compile(r"(?<=[/=])\d+(?![^/?&=#])")


class DeadEnds:
    def __init__(self, notes: Mapping[str, Note]) -> None:
        self._notes = notes
        self._productive: set[str] = set()
        self._failed: dict[str, dict[str, str]] = {}  # for each shape that is not, the parts tried and their pages
        # The latest first, so that the samples stay the pages that are being revisited.
        for page in sorted(notes, key=lambda page: -notes[page].checked):
            self.observe(page)

    def observe(self, page: str) -> bool:
        """Record a page's result. Return whether it revives a shape that may have been given up."""
        redeemed, failed = False, self._is_failure(page)
        for shape, part in _shapes(page):
            if not failed:
                self._productive.add(shape)
                redeemed |= len(self._failed.pop(shape, ())) >= TOOL_TRIES
            elif shape not in self._productive and len(tried := self._failed.setdefault(shape, {})) < TRIES:
                tried.setdefault(part, page)
        return redeemed

    def is_doubtful(self, page: str) -> bool:
        return any(len(tried) >= DEFER_AFTER for _, tried in self._failures(page))

    def is_given_up(self, page: str, source: str) -> bool:
        """Whether a link from `source` is not worth following. The samples still are, in case the site changes."""
        if (note := self._notes.get(page)) and _was_public(note):
            return False
        given_up = False
        for part, tried in self._failures(page):
            if len(tried) >= TRIES or (len(tried) >= TOOL_TRIES and _name(part) in map(_name, _PART.findall(source))):
                if tried.get(part) == page:
                    return False
                given_up = True
        return given_up and zlib.crc32(page.encode()) % SPOT_CHECK != 0

    def _failures(self, page: str) -> Iterator[tuple[str, dict[str, str]]]:
        if self._failed:
            yield from ((part, self._failed[shape]) for shape, part in _shapes(page) if shape in self._failed)

    def _is_failure(self, page: str) -> bool:
        note = self._notes[page]
        if note.refusal == Refusal.REDIRECT:
            # It is another name for its target, which the link graph needs to know.
            target = self._notes.get(note.leads[0])
            return target is not None and target.refusal in (Refusal.LOGIN, Refusal.NOINDEX)
        if note.refusal:
            return not (note.leads or _was_public(note))
        original = self._notes.get(note.same_as)
        if original is None or (page not in original.leads and _path(page) != _path(note.same_as)):
            return False  # a duplicate may be the only way to its original
        # Page 2 of a list often names page 1 as canonical, but leads to other pages.
        return set(map(_path, note.leads)) <= set(map(_path, (note.same_as, *original.leads)))


def _shapes(page: str) -> Iterator[tuple[str, str]]:
    """Yield each shape of an address, with the part that it leaves open."""
    for part in _PART.finditer(page):
        for opened in {part[0], _name(part[0])}:
            shape = _NUMBER.sub("0", f"{page[: part.end() - len(opened)]}*{page[part.end() :]}")
            if shape not in ("/*", "/*/"):  # the pages at the top of a site have nothing in common
                yield shape, opened


def _name(part: str) -> str:
    """Return a part without its namespace, as in `Talk:Tea`."""
    return part.rpartition(":")[2]


def _was_public(note: Note) -> bool:
    return bool(note.reader or note.text or not note.refusal)


def _path(page: str) -> str:
    return page.partition("?")[0]
