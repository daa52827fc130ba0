"""Fitting the content model, with work in proportion to what has changed in the catalog."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Ints, Rows, places
from recommender.catalog.page import ALREADY, Page, Role
from recommender.catalog.page_index import PageIndex
from recommender.content import copies, hubs, related
from recommender.content.corpus import Corpus
from recommender.content.matrices import matrix
from recommender.content.model import ALIKE, FULL_WEIGHT, Content
from recommender.content.related import Pairs
from recommender.content.vectors import KEYWORDS, Vectors

# A word's weight depends on all pages. So when this share of them has changed, every pair is measured again.
DRIFT = 0.1


class ContentFitter:
    """Fits the content model, and caches the pairs of pages from one fit to the next."""

    def __init__(self) -> None:
        self.measured = 0  # the pages whose pairs the last fit had to find
        self._version: int | None = None
        self._content: Content
        self._pairs: Pairs | None = None
        self._urls: Sequence[str] = ()
        self._fingerprints: dict[str, int] = {}
        self._changes = 0

    def fit(self, catalog: Mapping[str, Page], pages: PageIndex, version: int | None = None) -> Content:
        """Return the model in the numbers of `pages`. A `version` of the catalog that was fitted last costs nothing."""
        self.prepare(catalog, version)
        return self._content.renumbered(_numbers(self._urls, pages), len(pages.urls))

    def prepare(self, catalog: Mapping[str, Page], version: int | None) -> None:
        """Do the work of `fit` that needs only the catalog."""
        if version is None or version != self._version:
            self._version = None  # in case this fails
            vectors = Vectors.of(corpus := Corpus.of(catalog))
            self._pairs, self._urls = self._updated(corpus, vectors), corpus.pages.urls
            self._content, self._version = content_of(corpus, vectors, self._pairs), version

    def _updated(self, corpus: Corpus, vectors: Vectors) -> Pairs:
        urls, content = list(corpus.pages.urls), np.flatnonzero(corpus.is_content)
        before, self._fingerprints = (
            self._fingerprints,
            {urls[page]: corpus.fingerprint(page) for page in content.tolist()},
        )
        is_same = np.array([url in before and before[url] == self._fingerprints.get(url) for url in urls] + [False])
        changed = content[~is_same[content]]
        self._changes += len(changed) + len(before.keys() - self._fingerprints.keys())
        if self._pairs is None or self._changes > DRIFT * len(content):
            self._pairs, self._changes, self.measured = None, 0, len(content)
            return Pairs.around(content, vectors)
        self.measured, numbers = len(changed), _numbers(self._urls, corpus.pages)
        old, self._pairs = self._pairs._replace(one=numbers[self._pairs.one], other=numbers[self._pairs.other]), None
        old = old.only(is_same[old.one] & is_same[old.other])
        return old.joined(Pairs.around(changed, vectors))


def content_of(corpus: Corpus, vectors: Vectors, pairs: Pairs) -> Content:
    subpages = copies.subpages(corpus)
    twins = copies.twins(pairs, corpus, vectors, subpages)
    variants = copies.variants(pairs, corpus, twins)
    expires = np.array([about.expires or np.inf for about in corpus.abouts])
    expires[copies.printable(pairs, corpus, vectors, twins) | (corpus.roles == Role.BASKET)] = ALREADY
    expires[list(subpages)] = ALREADY
    is_live, in_sight = expires > time.time(), corpus.in_sight
    source, target, score, likeness = related.related(pairs, corpus, vectors, twins, variants, is_live)
    shares = matrix(source, target, score / np.bincount(source, score)[source], in_sight.shape)
    hub, lower, merit, is_below = hubs.below(corpus, is_live, shares)
    source, target, score = np.append(source, hub), np.append(target, lower), np.append(score, merit)
    keywords, keyword_weights = _packed(vectors.keywords, vectors.numbers)
    return Content(
        kinds=corpus.kinds,
        words=corpus.word_counts,
        in_menu=corpus.in_menu,
        unlinked=corpus.unlinked,
        is_linked=corpus.is_linked,
        awaited=corpus.awaited(~corpus.unlinked),
        languages=corpus.languages.numbers,
        spoken=np.bincount(corpus.languages.numbers[corpus.pages.public].clip(0)),
        versions=corpus.versions,
        twins=twins,
        variants=variants,
        expires=expires,
        in_sight=Rows(in_sight.indptr, in_sight.indices, in_sight.data),
        published=corpus.published,
        news_share=corpus.news_share(),
        subjects=related.subjects(vectors),
        rows=Rows.of(corpus.size, source, target, score / np.bincount(source, score)[source]),
        likeness=np.append(likeness, ALIKE * ~is_below)[source.argsort(kind="stable")].astype(np.float16),
        keywords=keywords,
        keyword_weights=keyword_weights,
        vocabulary=vectors.vocabulary,
        home=corpus.home,
    )


def _packed(keywords: csr_array, word_numbers: Ints) -> tuple[Ints, Ints]:
    """The numbers and weights of the keywords, in three bytes for each."""
    page = np.arange(keywords.shape[0]).repeat(np.diff(keywords.indptr))
    order, place = places(page, keywords.data)
    shape = keywords.shape[0] + 1, KEYWORDS
    numbers, weights = np.zeros(shape, np.uint16), np.zeros(shape, np.uint8)
    numbers[page, place] = word_numbers[keywords.indices[order]]
    weights[page, place] = np.rint(keywords.data[order] * FULL_WEIGHT)
    return numbers, weights


def _numbers(urls: Sequence[str], pages: PageIndex) -> Ints:
    numbers = pages.numbers()
    return np.array([numbers.get(url, -1) for url in urls], np.int32)
