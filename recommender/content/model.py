"""The content model, as the snapshot holds it."""

from enum import IntEnum
from typing import Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Ints, Rows, Vector


class PageKind(IntEnum):
    UNKNOWN = 0  # the crawler has not read it
    CONTENT = 1  # something to read or buy
    LISTING = 2  # a tag, an author, a month, a table of contents
    FURNITURE = 3  # the home page, legal notices, contact


class Content(Struct, frozen=True, kw_only=True):
    """Arrays by page number."""

    kinds: Ints
    is_bare: Flags  # it has hardly any words
    everywhere: Flags  # nearly every page links to it
    unlinked: Flags  # no link leads to it, though the site is otherwise linked
    languages: Ints  # pages in one language share a number; -1 is unknown
    spoken: Ints  # by that number, how many public pages are in the language
    twins: Ints  # near-duplicates and translations of each other share a number
    subjects: Ints  # the listing that best stands for its subject, such as its category, or -1
    # For content, its related pages, and for other kinds the content below. The best comes first and scores 1.
    rows: Rows
    alike: Flags  # for each entry of `rows`, whether it shares the page's subject, and is not only linked
    home: int  # -1 if none is known

    def renumbered(self, numbers: Ints, size: int) -> Self:
        """Return the model for an index of `size` pages, in which this one's have the rising `numbers`."""

        def spread[A: (Ints, Flags)](values: A, rest: A) -> A:
            rest[numbers] = values
            return rest

        sizes = spread(np.diff(self.rows.starts), np.zeros(size, np.int64))
        return type(self)(
            kinds=spread(self.kinds, np.zeros(size, np.int8)),
            is_bare=spread(self.is_bare, np.zeros(size, bool)),
            everywhere=spread(self.everywhere, np.zeros(size, bool)),
            unlinked=spread(self.unlinked, np.zeros(size, bool)),
            languages=spread(np.where(self.kinds, self.languages, -1), np.full(size, -1, np.int16)),
            spoken=self.spoken,
            twins=spread(numbers[self.twins], np.arange(size, dtype=np.int32)),
            subjects=spread(np.append(numbers, np.int32(-1))[self.subjects], np.full(size, -1, np.int32)),
            rows=Rows(np.append(0, sizes.cumsum()), numbers[self.rows.columns], self.rows.values),
            alike=self.alike,
            home=int(numbers[self.home]) if self.home >= 0 else -1,
        )

    def ordinary(self, pages: Ints) -> list[int]:
        """Those of `pages` that are content, and that not every page links to."""
        found: list[int] = pages[(self.kinds[pages] == PageKind.CONTENT) & ~self.everywhere[pages]].tolist()
        return found

    def alike_to(self, page: int) -> Vector:
        """The pages that share a page's subject, best first."""
        pages, scores = self.rows.row(page)
        kept = self.alike[self.rows.starts[page] : self.rows.starts[page + 1]]
        return Vector(pages[kept], scores[kept])
