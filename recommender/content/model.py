"""The content model, as the snapshot holds it."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from recommender.arrays import Flags, Floats, Ints, Rows, among
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.packing.draft import Draft

ALIKE = 0.05  # the least likeness of two pages that share a subject
FULL_WEIGHT = 255  # of a keyword
WORD_NUMBERS = 1 << 16  # on a large site, a few words share one


class PageKind(IntEnum):
    UNKNOWN = 0  # the crawler has not read it
    CONTENT = 1  # something to read or buy
    LISTING = 2  # a tag, an author, a month, a table of contents
    FURNITURE = 3  # the home page, legal notices, contact


class Versions(Struct, frozen=True):
    """The versions of a site's manuals. Version 0 stands for the pages of no manual."""

    # By page:
    numbers: Ints
    copies: Ints  # the same page in the current version or, failing that, in another; -1 if it is that page
    # By version:
    manuals: Ints
    is_current: Flags
    is_older: Flags
    names: list[str]

    def suit(self, reader: Ints | int, versions: Ints) -> Flags:
        """Whether `versions` suit a reader of one version: each is that one, or the current one of another manual."""
        is_other = self.manuals[versions] != self.manuals[reader]
        return (versions == reader) | (self.is_current[versions] & is_other)


class Vocabulary(Struct, frozen=True):
    """The words that several pages have, by which an update weighs and numbers a page's words as the whole fit did."""

    columns: Ints  # in rising order
    weights: Floats
    editions: Ints  # each has its own columns
    pages: int

    def find(self, columns: Ints) -> tuple[Ints, Flags]:
        """Return the index of each word, and whether it is here at all."""
        return self.columns.searchsorted(columns), among(columns, self.columns)

    def numbers(self, columns: Ints) -> Ints:
        """The numbers of keywords, which are never 0."""
        places, is_known = self.find(columns)
        numbers: Ints = np.where(is_known, places, len(self.columns) + columns) % (WORD_NUMBERS - 1) + 1
        return numbers


class Content(Struct, frozen=True, kw_only=True):
    """Arrays by page number."""

    kinds: Ints
    words: Ints  # the number of distinct ones
    in_menu: Flags  # nearly every page links to it, and not to most others too
    unlinked: Flags  # no link leads to it, though the site is otherwise linked
    is_linked: bool  # the site
    awaited: Ints  # hashes of the URLs that links lead to, and that are not public yet
    languages: Ints  # pages in one language share a number; -1 is unknown
    spoken: Ints  # by that number, how many public pages are in the language
    versions: Versions
    twins: Ints  # near-duplicates, translations and versions of each other share a number
    variants: Ints  # so do these, and the colours and sizes of one product
    expires: Floats  # from then on it is not suggested, in seconds since 1970; a basket and a printable copy never are
    in_sight: Rows  # the pages in its own pager, grid or related box
    published: Floats  # in seconds since 1970, or NaN
    news_share: float  # from 0 to 1, how far the dated pages look like news
    subjects: Ints  # the listing that best stands for its subject, such as its category, or -1
    # For content, its related pages, and for other kinds the content below. The best comes first, and they add up to 1.
    rows: Rows
    likeness: Floats  # for each entry of `rows`, about the cosine of the two texts; 0 below a hub
    # Each page's strongest words first, padded with zeros. The last page is for an unknown one.
    keywords: Ints
    keyword_weights: Ints
    vocabulary: Vocabulary
    home: int  # -1 if none is known

    @property
    def likenesses(self) -> Rows:
        return replace(self.rows, values=self.likeness)

    def renumbered(self, numbers: Ints, size: int) -> Self:
        """Return the model for an index of `size` pages, in which this one's have the rising `numbers`."""

        def spread(values: np.ndarray, rest: float | Ints = 0) -> Any:
            everywhere = np.full(size, rest, values.dtype)
            everywhere[numbers] = values
            return everywhere

        def spread_rows(rows: Rows) -> Rows:
            starts = np.append(0, spread(np.diff(rows.starts)).cumsum()).astype(np.int32)
            return Rows(starts, numbers[rows.columns], rows.values).editable()

        # Both ways round, the number -1 stands for no page.
        new, old = np.append(numbers, np.int32(-1)), np.append(spread(np.arange(len(numbers)), -1), -1)
        versions = self.versions
        return replace(
            self,
            kinds=spread(self.kinds),
            words=spread(self.words.astype(np.int16)),
            in_menu=spread(self.in_menu),
            unlinked=spread(self.unlinked),
            languages=spread(np.where(self.kinds, self.languages, -1), -1),
            twins=spread(new[self.twins], np.arange(size)),
            variants=spread(new[self.variants], np.arange(size)),
            versions=replace(versions, numbers=spread(versions.numbers), copies=spread(new[versions.copies], -1)),
            expires=spread(self.expires, np.inf),
            in_sight=spread_rows(self.in_sight),
            published=spread(self.published, np.nan),
            subjects=spread(new[self.subjects], -1),
            rows=spread_rows(self.rows),
            keywords=self.keywords[old],
            keyword_weights=self.keyword_weights[old],
            home=int(new[self.home]),
        )


class Change(NamedTuple):
    """What signals and sections are told of an update. They change their arrays through its `draft`."""

    draft: Draft
    pages: PageIndex  # these three are as after the update
    content: Content
    links: Rows
    changed: dict[int, Page]  # the pages that anyone may open, of those that are new or may have changed
    new: Ints  # of those, the ones that the content model did not know
    find: Callable[[list[str]], list[Page]]  # reads the catalog
