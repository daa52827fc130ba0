"""Fitting the content model, with work in proportion to what has changed in the catalog."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse.csgraph import connected_components

from recommender.arrays import Ints, Rows
from recommender.catalog.page import Page
from recommender.catalog.page_index import PageIndex
from recommender.content import hubs, related
from recommender.content.corpus import Corpus
from recommender.content.matrices import matrix
from recommender.content.model import Content
from recommender.content.pairs import Pairs
from recommender.content.vectors import Vectors

# A word's weight depends on all pages. So when this share of them has changed, every pair is measured again.
DRIFT = 0.1
BARE_PAGE = 20  # distinct words


class ContentFitter:
    """Keeps the measured pairs of pages from one fit to the next."""

    def __init__(self) -> None:
        self.measured = 0  # the pages whose pairs the last fit had to find
        self._catalog: Mapping[str, Page] | None = None
        self._content: Content
        self._pairs: Pairs | None = None
        self._urls: list[str] = []
        self._prints: dict[str, int] = {}
        self._changes = 0

    def fit(self, catalog: Mapping[str, Page], pages: PageIndex) -> Content:
        """Return the model in the numbers of `pages`. A catalog that has changed must be another object."""
        if catalog is not self._catalog:
            self._content, self._catalog = self._fit(Corpus.of(catalog)), catalog
        return self._content.renumbered(_numbers(self._urls, pages), len(pages.urls))

    def _fit(self, corpus: Corpus) -> Content:
        vectors = Vectors.of(corpus)
        pairs = self._pairs = self._updated(corpus, vectors)
        self._urls = corpus.pages.urls
        same = np.hstack(
            (related.duplicates(pairs, corpus, vectors), np.array(corpus.languages.translations).reshape(-1, 2).T)
        )
        twins = _groups(same, corpus.size)
        source, target, score, alike = related.related(pairs, corpus, vectors, twins)
        hub, lower, merit = hubs.below(corpus)
        source, target, score = np.append(source, hub), np.append(target, lower), np.append(score, merit)
        best = np.zeros(corpus.size)
        np.maximum.at(best, source, score)
        return Content(
            kinds=corpus.kinds,
            is_bare=corpus.pages.public & (corpus.word_counts < BARE_PAGE),
            everywhere=corpus.everywhere,
            unlinked=corpus.unlinked,
            languages=corpus.languages.numbers,
            spoken=np.bincount(corpus.languages.numbers[corpus.pages.public]),
            twins=twins,
            subjects=related.subjects(vectors),
            rows=Rows.of(corpus.size, source, target, score / best[source]),
            alike=np.append(alike, np.zeros(len(hub), bool))[source.argsort(kind="stable")],
            home=corpus.home,
        )

    def _updated(self, corpus: Corpus, vectors: Vectors) -> Pairs:
        urls, content = corpus.pages.urls, np.flatnonzero(corpus.is_content)
        before, self._prints = self._prints, {urls[page]: corpus.fingerprint(page) for page in content.tolist()}
        is_same = np.array([url in before and before[url] == self._prints.get(url) for url in urls] + [False])
        changed = content[~is_same[content]]
        self._changes += len(changed) + len(before.keys() - self._prints.keys())
        if self._pairs is None or self._changes > DRIFT * len(content):
            self._changes, self.measured = 0, len(content)
            return Pairs.around(content, vectors)
        self.measured, numbers = len(changed), _numbers(self._urls, corpus.pages)
        old = self._pairs._replace(one=numbers[self._pairs.one], other=numbers[self._pairs.other])
        return old.only(is_same[old.one] & is_same[old.other]).joined(Pairs.around(changed, vectors))


def _numbers(urls: list[str], pages: PageIndex) -> Ints:
    numbers = pages.numbers()
    return np.array([numbers.get(url, -1) for url in urls], np.int32)


def _groups(edges: Ints, size: int) -> Ints:
    """For each page, the first of those that the edges join it to."""
    _, labels = connected_components(matrix(edges[0], edges[1], np.ones(edges.shape[1]), (size, size)), directed=False)
    first: Ints = np.unique(labels, return_index=True)[1][labels].astype(np.int32)
    return first
