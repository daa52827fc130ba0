"""Finding related pages: a bounded number of candidate pairs for each page, their features, and their scores."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Flags, Floats, Ints, highest
from recommender.content.corpus import Corpus
from recommender.content.matrices import entries, nearest, products, strongest, unit
from recommender.content.model import ALIKE
from recommender.content.vectors import Vectors
from recommender.weights import shipped

_QUERY_WORDS = 48  # of a page, by which others are searched for
# The candidates of one page, by each way of finding them.
_BY_WORDS, _BY_TITLE, _BY_LINK, _BY_SUBJECT = 24, 8, 32, 12
ROW_LIMIT = 16
_FLOOR = 0.02  # added to the usual best, so that the faint likeness of a lone page is not made much of
_NEIGHBOURS = 10
_CITING = 64  # of the pages that link to one, those that are compared
MIN_SUBJECT, FULL_SUBJECT = 0.1, 0.5  # weights of shared listings
_LISTED_LIKENESS = 0.25  # the cosine that a shared subject stands for


class Pairs(NamedTuple):
    """Candidate pairs of pages, with their similarities. Each pair is here once, in either order."""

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
        queries = strongest(texts[pages], _QUERY_WORDS)
        found = [
            nearest(queries, texts, _BY_WORDS),
            nearest(queries, titles, _BY_TITLE),
            nearest(subjects[pages], subjects, _BY_SUBJECT),
            strongest(links[pages], _BY_LINK),
            strongest(links.T.tocsr()[pages], _BY_LINK),
        ]
        one, other = _distinct(pages, found)
        del queries, found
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

    def only(self, selected: Flags) -> Self:
        return type(self)(*(column[selected] for column in self))  # type: ignore[arg-type]

    def joined(self, more: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self, more, strict=True)))

    def both_ways(self, selected: Flags) -> Self:
        turned = self.other, self.one, self.text, self.subject, self.named, self.names, self.back, self.link
        return type(self)(*(np.append(one[selected], other[selected]) for one, other in zip(self, turned, strict=True)))


def _distinct(pages: Ints, found: list[csr_array]) -> tuple[Ints, Ints]:
    def keys_of(rows: csr_array) -> Ints:
        one, other = pages.repeat(np.diff(rows.indptr)), rows.indices
        keys: Ints = (np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))[one != other]
        return keys

    (keys := np.concatenate(list(map(keys_of, found)))).sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def subjects(vectors: Vectors) -> Ints:
    """For each page, the listing that best represents its subject, or -1. A category beats a tag within it."""
    (page, listing), weight = vectors.subjects.tocoo().coords, vectors.subjects.data**2
    sure = np.flatnonzero(weight >= MIN_SUBJECT)
    best = sure[highest(page[sure], (weight * np.bincount(listing)[listing])[sure], 1)]
    found = np.full(vectors.subjects.shape[0], -1, np.int32)
    found[page[best]] = listing[best]
    return found


def comparable(pairs: Pairs, corpus: Corpus, twins: Ints) -> Pairs:
    """The pairs of different pages in one edition, both ways round."""
    kept = (twins[pairs.one] != twins[pairs.other]) & (corpus.editions[pairs.one] == corpus.editions[pairs.other])
    return pairs.both_ways(kept)


def features(pairs: Pairs, corpus: Corpus, vectors: Vectors) -> Iterator[tuple[str, Floats | Flags]]:
    """Yield the named features of each `comparable` pair, for suggesting its second page on the first."""
    one, other = pairs.one, pairs.other
    # Some pages, such as a glossary, are like everything. So a cosine counts against the usual best of both pages.
    near = highest(one, pairs.text, _NEIGHBOURS)
    usual = np.bincount(one[near], pairs.text[near], corpus.size).astype(np.float32) / _NEIGHBOURS + _FLOOR
    yield "words", np.sqrt(pairs.text / np.sqrt(usual[one] * usual[other]))
    yield "uses its title", np.sqrt(pairs.names)
    yield "its text uses this title", np.sqrt(pairs.named)
    yield "links to it", np.sqrt(pairs.link)
    yield "links back", np.sqrt(pairs.back)
    citing = vectors.links.T.tocsr()
    yield "its citations", np.log1p(np.diff(citing.indptr), dtype=np.float32)[other]
    citing, half = unit(strongest(citing, _CITING)), len(one) // 2  # the rest are the same pairs, turned round
    yield "cited together", np.tile(np.sqrt(products(citing, citing, one[:half], other[:half])), 2)
    yield "same listing", _listed(pairs)
    yield "its length", np.log1p(np.diff(vectors.texts.indptr), dtype=np.float32)[other]
    yield "in the menu", corpus.in_menu[other] & (pairs.link == 0)


def related(
    pairs: Pairs, corpus: Corpus, vectors: Vectors, twins: Ints, variants: Ints, is_live: Flags
) -> tuple[Ints, Ints, Floats, Floats]:
    """Return each page's related pages, best first: the page, the other, its odds, and their likeness."""
    pairs, weights = comparable(pairs, corpus, twins), shipped("related")
    one, other, score = pairs.one, pairs.other, np.zeros(len(pairs.one), np.float32)
    for name, values in features(pairs, corpus, vectors):
        score += weights.get(name, 0) * values
    likeness = np.maximum(pairs.text, _LISTED_LIKENESS * _listed(pairs))
    shown = np.flatnonzero(((likeness >= ALIKE) | (pairs.link > 0)) & is_live[other])
    del pairs
    # One of each set of variants, or the colours of one product could fill the row.
    shown = shown[highest(one[shown], score[shown], 4 * ROW_LIMIT)]
    shown = shown[np.sort(np.unique(one[shown].astype(np.int64) << 32 | variants[other[shown]], return_index=True)[1])]
    kept = shown[highest(one[shown], score[shown], ROW_LIMIT)]
    return one[kept], other[kept], np.exp(score[kept], dtype=float), likeness[kept]


def _listed(pairs: Pairs) -> Floats:
    return np.minimum(pairs.subject / FULL_SUBJECT, 1)
