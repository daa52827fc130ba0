"""Scoring the pairs of pages: which are related, and how closely."""

from collections.abc import Iterator

import numpy as np

from recommender.arrays import Flags, Floats, Ints, highest
from recommender.content.corpus import Corpus
from recommender.content.matrices import products, strongest, unit
from recommender.content.model import ALIKE
from recommender.content.pairs import Pairs
from recommender.content.vectors import Vectors
from recommender.weights import shipped

ROW_LIMIT = 16
_FLOOR = 0.02  # added to the usual best, so that the faint likeness of a lone page is not made much of
_NEIGHBOURS = 10
_CITING = 64  # of the pages that link to one, those that are compared
LEAST_SUBJECT, FULL_SUBJECT = 0.1, 0.5  # weights of shared listings
_LISTED_LIKENESS = 0.25  # the cosine that a shared subject stands for


def subjects(vectors: Vectors) -> Ints:
    """For each page, the listing that best stands for its subject, or -1. A category beats a tag within it."""
    (page, listing), weight = vectors.subjects.tocoo().coords, vectors.subjects.data**2
    sure = np.flatnonzero(weight >= LEAST_SUBJECT)
    best = sure[highest(page[sure], (weight * np.bincount(listing)[listing])[sure], 1)]
    found = np.full(vectors.subjects.shape[0], -1, np.int32)
    found[page[best]] = listing[best]
    return found


def comparable(pairs: Pairs, corpus: Corpus, twins: Ints) -> Pairs:
    """The pairs of different pages in one edition, both ways round."""
    kept = (twins[pairs.one] != twins[pairs.other]) & (corpus.editions[pairs.one] == corpus.editions[pairs.other])
    return pairs.only(kept).both_ways()


def features(pairs: Pairs, corpus: Corpus, vectors: Vectors) -> Iterator[tuple[str, Floats | Flags]]:
    """What speaks for offering the second page of each `comparable` pair on the first."""
    one, other = pairs.one, pairs.other
    # Some pages, such as a glossary, are like everything. So a cosine counts against the usual best of both pages.
    near = highest(one, pairs.text, _NEIGHBOURS)
    usual = np.bincount(one[near], pairs.text[near], corpus.size) / _NEIGHBOURS + _FLOOR
    yield "words", np.sqrt(pairs.text / np.sqrt(usual[one] * usual[other]))
    yield "uses its title", np.sqrt(pairs.names)
    yield "its text uses this title", np.sqrt(pairs.named)
    yield "links to it", np.sqrt(pairs.link)
    yield "links back", np.sqrt(pairs.back)
    citing = vectors.links.T.tocsr()
    yield "its citations", np.log1p(np.diff(citing.indptr))[other]
    citing, half = unit(strongest(citing, _CITING)), len(one) // 2  # the rest are the same pairs, turned round
    yield "cited together", np.tile(np.sqrt(products(citing, citing, one[:half], other[:half])), 2)
    yield "same listing", _listed(pairs)
    yield "its length", np.log1p(np.diff(vectors.texts.indptr))[other]
    yield "in the menu", corpus.in_menu[other] & (pairs.link == 0)


def related(
    pairs: Pairs, corpus: Corpus, vectors: Vectors, twins: Ints, variants: Ints, is_live: Flags
) -> tuple[Ints, Ints, Floats, Floats]:
    """Return each page's related pages, best first: the page, the other, its odds, and their likeness."""
    pairs, weights = comparable(pairs, corpus, twins), shipped("related")
    one, other, score = pairs.one, pairs.other, np.zeros(len(pairs.one))
    for name, values in features(pairs, corpus, vectors):
        score += weights.get(name, 0) * values
    likeness = np.maximum(pairs.text, _LISTED_LIKENESS * _listed(pairs))
    shown = np.flatnonzero(((likeness >= ALIKE) | (pairs.link > 0)) & is_live[other])
    # One of each set of variants, or the colours of one product could fill the row.
    shown = shown[highest(one[shown], score[shown], 4 * ROW_LIMIT)]
    shown = shown[np.sort(np.unique(one[shown].astype(np.int64) << 32 | variants[other[shown]], return_index=True)[1])]
    kept = shown[highest(one[shown], score[shown], ROW_LIMIT)]
    return one[kept], other[kept], np.exp(score[kept]), likeness[kept]


def _listed(pairs: Pairs) -> Floats:
    return np.minimum(pairs.subject / FULL_SUBJECT, 1)
