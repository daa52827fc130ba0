"""Scoring the pairs of pages: which are related, and which are near-duplicates."""

import numpy as np

from recommender.arrays import Flags, Floats, Ints, highest
from recommender.content.corpus import Corpus
from recommender.content.matrices import matrix, products, strongest, unit
from recommender.content.pairs import Pairs
from recommender.content.vectors import Vectors

ROW_LIMIT = 16
# Cosines of two texts.
DUPLICATE = 0.9
DUPLICATE_OF_ONE_TITLE = 0.6  # as two versions of a manual's page are
LEAST_COSINE = 0.05  # for two pages to be called alike
_FLOOR = 0.02  # added to the usual best, so that the faint likeness of a lone page is not made much of
_NEIGHBOURS, _CIRCLE_PAGES = 10, 6
LEAST_SUBJECT, FULL_SUBJECT = 0.1, 0.5  # weights of shared listings

# Beside 1 for the words. They were fitted to the "See also" boxes of six manuals and to a blog, and rounded.
NAMES, NAMED, LINK, BACK, MUTUAL, LISTED, CIRCLE, LENGTH = 1.2, 1.0, 0.45, 0.1, 0.12, 1.4, 1.0, 0.06
EVERYWHERE = 0.8  # a factor, for a page that is in sight on every page anyway


def duplicates(pairs: Pairs, corpus: Corpus, vectors: Vectors) -> Ints:
    """Return the near-duplicates, as two rows."""
    # Here the words that only one page has count too: they may be all that tells two products apart.
    cosine = pairs.text * vectors.shared[pairs.one] * vectors.shared[pairs.other]
    near, titles = np.flatnonzero(cosine >= DUPLICATE_OF_ONE_TITLE), corpus.pages.titles
    one, other = pairs.one[near], pairs.other[near]
    titled = np.array([titles[a] == titles[b] for a, b in zip(one.tolist(), other.tolist(), strict=True)], bool)
    return np.stack((one, other))[:, titled | (cosine[near] >= DUPLICATE)]


def subjects(vectors: Vectors) -> Ints:
    """For each page, the listing that best stands for its subject, or -1. A category beats a tag within it."""
    (page, listing), weight = vectors.subjects.tocoo().coords, vectors.subjects.data**2
    sure = np.flatnonzero(weight >= LEAST_SUBJECT)
    best = sure[highest(page[sure], (weight * np.bincount(listing)[listing])[sure], 1)]
    found = np.full(vectors.subjects.shape[0], -1, np.int32)
    found[page[best]] = listing[best]
    return found


def related(pairs: Pairs, corpus: Corpus, vectors: Vectors, twins: Ints) -> tuple[Ints, Ints, Floats, Flags]:
    """Return each page's related pages, best first: the page, the other, its score, and whether they are alike."""
    languages = corpus.languages.numbers
    comparable = (twins[pairs.one] != twins[pairs.other]) & (languages[pairs.one] == languages[pairs.other])
    pairs = pairs.only(comparable).both_ways()
    one, other = pairs.one, pairs.other
    # Some pages, such as a glossary, are like everything. So a cosine counts against the usual best of both pages.
    near = highest(one, pairs.text, _NEIGHBOURS)
    usual = np.bincount(one[near], pairs.text[near], corpus.size) / _NEIGHBOURS + _FLOOR
    listed = np.minimum(pairs.subject / FULL_SUBJECT, 1)
    score = pairs.text / np.sqrt(usual[one] * usual[other])
    if vectors.brevity:
        score += CIRCLE * vectors.brevity * _shared_circle(one, other, score, near, corpus.size)
    score += NAMES * pairs.names + NAMED * pairs.named
    score += LINK * pairs.link + BACK * pairs.back + MUTUAL * ((pairs.link > 0) & (pairs.back > 0)) + LISTED * listed
    score += LENGTH * np.log1p(np.diff(vectors.texts.indptr))[other]
    score[corpus.everywhere[other] & (pairs.link == 0)] *= EVERYWHERE
    alike = (pairs.text >= LEAST_COSINE) | (pairs.subject >= LEAST_SUBJECT)
    shown = np.flatnonzero(alike | (pairs.link > 0))
    # One of each set of twins, or the versions of one page could fill the row.
    shown = shown[highest(one[shown], score[shown], 2 * ROW_LIMIT)]
    shown = shown[np.sort(np.unique(one[shown].astype(np.int64) << 32 | twins[other[shown]], return_index=True)[1])]
    kept = shown[highest(one[shown], score[shown], ROW_LIMIT)]
    return one[kept], other[kept], score[kept], alike[kept]


def _shared_circle(one: Ints, other: Ints, score: Floats, near: Ints, size: int) -> Floats:
    """How far two pages have the same nearest pages. Short texts on one subject often share no word themselves."""
    near = near[score[near] > 0]
    circles = strongest(matrix(one[near], other[near], score[near], (size, size)), _CIRCLE_PAGES)
    best, pages = np.zeros(size), np.arange(size)
    np.maximum.at(best, one[near], score[near])
    circles = unit(circles + matrix(pages, pages, best, (size, size)))
    half = len(one) // 2  # the rest are the same pairs, turned round
    return np.tile(products(circles, circles, one[:half], other[:half]), 2)
