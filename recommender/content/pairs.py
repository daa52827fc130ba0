"""The pairs of pages that may be related, with what speaks for each. A page has a bounded number of them."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Flags, Floats, Ints
from recommender.content.matrices import entries, nearest, products, strongest
from recommender.content.vectors import Vectors

_TELLING_WORDS = 48  # of a page, by which others are searched for
# The candidates of one page, by each way of finding them.
_BY_WORDS, _BY_TITLE, _BY_LINK, _BY_SUBJECT = 24, 8, 32, 12


class Pairs(NamedTuple):
    """Each pair is here once, in either order."""

    one: Ints
    other: Ints
    text: Floats  # the cosine of their words
    subject: Floats  # the weight of the listings that hold both
    names: Floats  # how much the first's text uses the words of the other's title
    named: Floats  # and the reverse
    link: Floats  # the weight of the first's links to the other
    back: Floats

    @classmethod
    def around(cls, pages: Ints, vectors: Vectors) -> Self:
        """Find and measure the pairs that these pages are in."""
        texts, titles, links, subjects = vectors.texts, vectors.titles, vectors.links, vectors.subjects
        telling = strongest(texts[pages], _TELLING_WORDS)
        found = [
            nearest(telling, texts, _BY_WORDS),
            nearest(telling, titles, _BY_TITLE),
            nearest(subjects[pages], subjects, _BY_SUBJECT),
            strongest(links[pages], _BY_LINK),
            strongest(links.T.tocsr()[pages], _BY_LINK),
        ]
        one, other = _distinct(pages, found)
        # For many pairs it pays to take out first the few words that are in some title.
        titled = np.unique(titles.indices)
        uses, names = (texts[:, titled], titles[:, titled]) if len(one) > texts.shape[0] else (texts, titles)
        return cls(
            one,
            other,
            products(texts, texts, one, other),
            products(subjects, subjects, one, other),
            products(uses, names, one, other),
            products(uses, names, other, one),
            entries(links, one, other),
            entries(links, other, one),
        )

    def only(self, kept: Flags) -> Self:
        return type(self)(*(column[kept] for column in self))  # type: ignore[arg-type]

    def joined(self, more: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self, more, strict=True)))

    def both_ways(self) -> Self:
        turned = type(self)(self.other, self.one, self.text, self.subject, self.named, self.names, self.back, self.link)
        return self.joined(turned)


def _distinct(pages: Ints, found: list[csr_array]) -> tuple[Ints, Ints]:
    one = np.concatenate([pages.repeat(np.diff(rows.indptr)) for rows in found]).astype(np.int64)
    other = np.concatenate([rows.indices for rows in found])
    keys = np.unique((np.minimum(one, other) << 32 | np.maximum(one, other))[one != other])
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)
