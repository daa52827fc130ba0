"""The content model, as the snapshot holds it."""

from enum import IntEnum
from typing import Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Rows

ALIKE = 0.05  # the least likeness of two pages that share a subject
FULL_WEIGHT = 255  # of a keyword
WORD_NUMBERS = 1 << 16  # on a large site, a few words share one


class PageKind(IntEnum):
    UNKNOWN = 0  # the crawler has not read it
    CONTENT = 1  # something to read or buy
    LISTING = 2  # a tag, an author, a month, a table of contents
    FURNITURE = 3  # the home page, legal notices, contact


class Content(Struct, frozen=True, kw_only=True):
    """Arrays by page number."""

    kinds: Ints
    words: Ints  # the number of distinct ones
    in_menu: Flags  # nearly every page links to it, and not to most others too
    unlinked: Flags  # no link leads to it, though the site is otherwise linked
    languages: Ints  # pages in one language share a number; -1 is unknown
    spoken: Ints  # by that number, how many public pages are in the language
    twins: Ints  # near-duplicates and translations of each other share a number
    subjects: Ints  # the listing that best stands for its subject, such as its category, or -1
    # For content, its related pages, and for other kinds the content below. The best comes first, and they add up to 1.
    rows: Rows
    likeness: Floats  # for each entry of `rows`, about the cosine of the two texts; 0 below a hub
    # Each page's strongest words first, padded with zeros. The last page is for an unknown one.
    keywords: Ints
    keyword_weights: Ints
    home: int  # -1 if none is known

    def renumbered(self, numbers: Ints, size: int) -> Self:
        """Return the model for an index of `size` pages, in which this one's have the rising `numbers`."""

        def spread[A: (Ints, Flags)](values: A, rest: A) -> A:
            rest[numbers] = values
            return rest

        def spread_rows(rows: Ints) -> Ints:
            return spread(rows[:-1], np.zeros((size + 1, rows.shape[1]), rows.dtype))

        sizes = spread(np.diff(self.rows.starts), np.zeros(size, np.int64))
        return type(self)(
            kinds=spread(self.kinds, np.zeros(size, np.int8)),
            words=spread(self.words, np.zeros(size, np.int16)),
            in_menu=spread(self.in_menu, np.zeros(size, bool)),
            unlinked=spread(self.unlinked, np.zeros(size, bool)),
            languages=spread(np.where(self.kinds, self.languages, -1), np.full(size, -1, np.int16)),
            spoken=self.spoken,
            twins=spread(numbers[self.twins], np.arange(size, dtype=np.int32)),
            subjects=spread(np.append(numbers, np.int32(-1))[self.subjects], np.full(size, -1, np.int32)),
            rows=Rows(np.append(0, sizes.cumsum()), numbers[self.rows.columns], self.rows.values),
            likeness=self.likeness,
            keywords=spread_rows(self.keywords),
            keyword_weights=spread_rows(self.keyword_weights),
            home=int(numbers[self.home]) if self.home >= 0 else -1,
        )
