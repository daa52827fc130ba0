"""Parsing a page with Beautiful Soup, into a tree that is bounded and only for reading.

Beautiful Soup's own builder links every node to its neighbours and prepares it for editing, which takes as long as all
the rest of reading a page. This tree has `contents`, `descendants` and the `parents` of tags, but no siblings.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning
from bs4.builder._lxml import LXMLTreeBuilder
from bs4.element import Comment, NavigableString, PageElement

from recommender.errors import FootpathError

MAX_TAGS = 100_000
MAX_NESTING = 256

_NOT_PROSE = frozenset({"script", "style", "template", "rt", "rp"})

# Sites serve all sorts of things as HTML, and the operator can do nothing about Beautiful Soup's advice.
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


class ShownText(NavigableString):
    """Text for the reader, unlike a comment, a script or a ruby annotation."""

    __new__ = str.__new__  # type: ignore[assignment]
    __getitem__ = str.__getitem__


class _Element(Tag):
    interesting_string_types = {ShownText}  # noqa: RUF012
    prefix = None

    def __init__(self, name: str, attrs: Any, parent: Tag) -> None:
        self.name, self.attrs, self.parent, self.contents = name, attrs, parent, []

    def __getattr__(self, name: str) -> NoReturn:
        # A Tag would take the missing attribute for a tag's name, and search everything inside it.
        raise AttributeError(f"A tree for reading has no {name}.")

    @property
    def descendants(self) -> Iterator[PageElement]:
        levels = [iter(self.contents)]
        while levels:
            for node in levels[-1]:
                yield node
                if type(node) is _Element and node.contents:
                    levels.append(iter(node.contents))
                    break
            else:
                levels.pop()


class _Builder(LXMLTreeBuilder):
    """Takes lxml's events. Beautiful Soup starts it anew for each charset that it tries."""

    def initialize_soup(self, soup: BeautifulSoup) -> None:
        super().initialize_soup(soup)
        self.elements: list[Tag] = []
        self._open: list[Tag] = [soup]
        self._text: list[str] = []
        self.data = self._text.append  # type: ignore[method-assign, assignment]
        self._unread = 0  # the depth at which the outermost tag that holds no prose is open

    def start(self, tag: Any, attrs: Any) -> None:  # type: ignore[override]
        if self._text:
            self._end_text()
        opened = self._open
        if len(self.elements) >= MAX_TAGS:
            opened.append(opened[-1])
            return
        if len(opened) > MAX_NESTING:
            opened[-1] = opened[MAX_NESTING - 1]  # a sibling instead of a child, as in a browser
        element = _Element(tag, attrs or {}, opened[-1])
        opened[-1].contents.append(element)
        opened.append(element)
        self.elements.append(element)
        if tag in _NOT_PROSE and not self._unread:
            self._unread = len(opened)

    def end(self, tag: Any) -> None:
        if self._text:
            self._end_text()
        if (depth := len(self._open)) > 1:
            self._open.pop()
        if depth == self._unread:
            self._unread = 0

    def comment(self, text: Any) -> None:
        self._end_text()
        self._open[-1].contents.append(Comment(text))

    def pi(self, target: str, data: str) -> None:
        self.comment(data)

    def doctype(self, name: str, pubid: str, system: str) -> None:
        self.comment("")

    def close(self) -> None:
        self._end_text()

    def _end_text(self) -> None:
        if self._text:
            self._open[-1].contents.append((NavigableString if self._unread else ShownText)("".join(self._text)))
            self._text.clear()


@contextmanager
def parsed(page: bytes, charset: str | None) -> Iterator[BeautifulSoup]:
    builder = _Builder()
    try:
        soup = BeautifulSoup(page, builder=builder, from_encoding=charset)
    except (ValueError, ParserRejectedMarkup):
        raise FootpathError("The page cannot be read as HTML. Check the charset that it declares.") from None
    try:
        yield soup
    finally:
        # Without its cycles, the tree need not wait for the garbage collector.
        for element in builder.elements:
            element.parent = None
        builder.elements.clear()
        soup.contents.clear()
