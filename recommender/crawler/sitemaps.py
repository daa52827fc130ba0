"""Reading sitemaps, of which RSS and Atom feeds are a kind. Only what changed since the last reading is parsed."""

import contextlib
import re
import sys
import time
import zlib
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from itertools import compress, islice
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from lxml import etree

from recommender.catalog.page import Note
from recommender.crawler.fetcher import Answer, Fetcher
from recommender.crawler.responses import NoAnswerError, conditions
from recommender.view import DAY_SECONDS

MAX_SITEMAP_BYTES = 50 << 20  # the protocol's own limit
MAX_SITEMAPS = 100
_FEW_EDITS = 3
_OTHER_ENCODING = re.compile(rb"<\?xml[^>]*encoding=.(?!utf-8)", re.I)
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.S)

type _Form = Literal["lines", "urls", "whole"]


class _Entry(NamedTuple):
    location: str
    lastmod: str = ""
    is_sitemap: bool = False


@dataclass
class _File:
    """A sitemap as it was last read."""

    checked: float = 0
    lastmod: str = ""  # in its index
    conditions: dict[str, str] = field(default_factory=dict)
    children: list[_Entry] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    hashes: "array[int]" = field(default_factory=lambda: array("q"))  # of the text that lists each of `pages`

    def is_current(self, lastmod: str) -> bool:
        """Whether its index shows that it has not changed."""
        return lastmod == self.lastmod and is_unchanged(_seconds(lastmod), self.checked)


class Update(NamedTuple):
    pages: dict[str, str]  # those whose entries are new or changed, each with its index.html spelling or ""
    lastmods: dict[str, float]  # for the same pages, where 0 is unknown


class Sitemaps:
    def __init__(self, fetcher: Fetcher, most: int, notes: Mapping[str, Note] | None = None) -> None:
        """No further file is opened once `most` pages are listed."""
        self.is_whole = True  # every file answered at the last reading
        self._fetcher, self._most, self._notes = fetcher, most, {} if notes is None else notes
        self._files: dict[str, _File] = {}
        self._has_lost = True

    def read(self, addresses: Iterable[str], stale_before: float = 0) -> Update:
        """Read these files and those that they name, newest first. None read before `stale_before` is spared."""
        update, self.is_whole, listed = Update({}, {}), True, 0
        waiting, files = deque(map(_Entry, addresses)), dict[str, _File]()
        while waiting and len(files) < MAX_SITEMAPS and listed < self._most:
            entry = waiting.popleft()
            target = self._fetcher.resolver.resolve(entry.location)
            if not (target and target.page) or target.acts or target.address in self._fetcher.exclude:
                continue
            if target.address in files:
                continue
            file = files[target.address] = self._files.get(target.address) or _File()
            if file.checked < stale_before or not file.is_current(entry.lastmod):
                self._fetch(target.address, entry.lastmod, file, update)
            waiting += file.children
            listed += len(file.pages)
        self._has_lost |= not self._files.keys() <= files.keys()
        self._files = files
        return update

    def dropped(self, listed: Iterable[str]) -> set[str]:
        """Return those of these pages that no sitemap lists any more. While a file fails, that cannot be told."""
        if not (self.is_whole and self._has_lost):
            return set()
        self._has_lost = False
        return set(listed).difference(*(file.pages for file in self._files.values()))

    def _fetch(self, address: str, lastmod: str, file: _File, update: Update) -> None:
        began = time.time()
        try:
            answer = self._fetcher.follow(address, MAX_SITEMAP_BYTES, headers=file.conditions)
        except NoAnswerError:
            self.is_whole = False
            return
        file.checked, file.lastmod = began, lastmod
        if answer.status != 304:
            file.conditions = conditions(answer.headers.get("etag", ""), answer.headers.get("last-modified", ""))
            self._parse(answer, file, update)

    def _parse(self, answer: Answer, file: _File, update: Update) -> None:
        form, pieces = _pieces(answer.body, self._most)
        hashes, known = list(map(hash, pieces)), set(file.hashes)
        stays = list(map(set(hashes).__contains__, file.hashes))
        gone = {page for page, kept in zip(file.pages, stays, strict=True) if not kept}
        file.pages, file.hashes = list(compress(file.pages, stays)), array("q", compress(file.hashes, stays))
        children, lastmods = [], dict[str, float]()
        for piece, key in ((piece, key) for piece, key in zip(pieces, hashes, strict=True) if key not in known):
            for entry in islice(_entries(piece, form), self._most):
                target = self._fetcher.resolver.resolve(entry.location, answer.url)
                if entry.is_sitemap:
                    children.append(entry)
                elif target and target.page and not target.acts:
                    file.pages.append(page := sys.intern(target.page))
                    file.hashes.append(key)
                    update.pages[page], lastmods[page] = target.spelling, _seconds(entry.lastmod)
        if not any(stays):
            file.children = sorted(children, key=lambda child: -_seconds(child.lastmod))[:MAX_SITEMAPS]
        self._has_lost |= not gone <= lastmods.keys()
        edited = [page for page, at in lastmods.items() if page in self._notes and at > self._notes[page].checked]
        # Many sites stamp every page with the time of the request, or of their last build.
        is_stamped = len(edited) > max(_FEW_EDITS, len(file.pages) / 2)
        update.lastmods.update(lastmods | dict.fromkeys(edited if is_stamped else (), 0))


def is_unchanged(lastmod: float, checked: float) -> bool:
    """Whether a fetch surely came after the last edit. A round time may stand for a whole day, in any time zone."""
    return bool(lastmod) and checked > lastmod + (60 if lastmod % 900 else 2 * DAY_SECONDS)


def _seconds(lastmod: str) -> float:
    """Return a lastmod in seconds since 1970, or 0 if it is invalid or in the future."""
    try:
        moment = datetime.fromisoformat(lastmod)
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return 0
    return seconds if 0 < seconds <= time.time() else 0


def _pieces(body: bytes, most: int) -> tuple[_Form, list[bytes]]:
    """Cut a file into parts that can be parsed alone: one for each page, or else the whole."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_SITEMAP_BYTES)
    except zlib.error:
        return "whole", []
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"http"):
        return "lines", list(islice(filter(bytes.strip, BytesIO(body)), most))
    # A feed has <url> too, for its logo. A part alone has no header to name another encoding.
    if b"<urlset" not in body[:2000] or b"<url>" not in body or b"<url " in body or _OTHER_ENCODING.match(body):
        return "whole", [body]
    return "urls", _COMMENT.sub(b"", body).split(b"<url>", most + 1)[1 : most + 1]


def _entries(piece: bytes, form: _Form) -> Iterator[_Entry]:
    """Yield the pages and sitemaps in a part of a file, as far as it can be read."""
    if form == "lines":
        yield _Entry(piece.decode(errors="replace"))
        return
    with contextlib.suppress(etree.XMLSyntaxError):
        xml = BytesIO(b"<url>" + piece if form == "urls" else piece)
        for _, entry in etree.iterparse(xml, recover=True, resolve_entities=False):
            kind = str(entry.tag).rpartition("}")[2]
            if kind in ("url", "sitemap"):
                if location := (entry.findtext("{*}loc") or "").strip():
                    yield _Entry(location, (entry.findtext("{*}lastmod") or "").strip(), kind == "sitemap")
                entry.clear()
            elif kind in ("item", "entry"):
                yield from map(_Entry, islice(_permalinks(entry), 1))
                entry.clear()


def _permalinks(entry: etree._Element) -> Iterator[str]:
    """Yield the addresses of an RSS item or an Atom entry, best first."""
    for link in entry.iterfind("{*}link"):
        if text := (link.text or "").strip():
            yield text
        elif (href := link.get("href")) is not None and link.get("rel", "alternate") == "alternate":
            with contextlib.suppress(ValueError):
                yield urljoin(link.base or "", href)
    for guid in entry.iterfind("{*}guid"):
        # Many feeds give a bare id and do not say so.
        if guid.get("isPermaLink") != "false" and (text := (guid.text or "").strip()).startswith("http"):
            yield text
