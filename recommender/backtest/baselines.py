"""The baseline methods that an evaluation compares the ranker with."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from itertools import chain, groupby, islice

import numpy as np
import polars as pl

from recommender.arrays import NOTHING, Flags, Vector
from recommender.backtest.questions import Question
from recommender.catalog.page import Page
from recommender.content.corpus import Corpus
from recommender.content.vectors import Vectors
from recommender.models import markov, popularity
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.trails import Trails

POPULARITY, TF_IDF, MARKOV, MULTI_STEP, PEARSON = "popularity", "TF-IDF", "Markov", "multi-step Markov", "Pearson"
DEPTH = 20  # an answer further down counts as a miss
_NEIGHBOURS = 100  # kept for each page, so that some are left after a long trail

type Ranker = Callable[[Question], list[int]]
type _Candidates = Callable[[Question], Iterable[int]]


class Baselines:
    """Rankers for the pages of a snapshot, which was fitted to `views`. None names a page of the trail."""

    def __init__(
        self, snapshot: Snapshot, views: pl.DataFrame, catalog: Mapping[str, Page], settings: Settings
    ) -> None:
        self._snapshot, self._settings, self._numbers = snapshot, settings, snapshot.pages.merged_numbers()
        self._trails = Trails.of(views, catalog, snapshot.pages.urls)
        corpus = Corpus.of(catalog)
        self._corpus_pages = np.array([self._numbers[url] for url in corpus.pages.urls], int)
        # What is worth suggesting: public content that the menu does not offer anyway.
        self.eligible: Flags = np.zeros(len(snapshot.pages.urls), bool)
        self.eligible[self._corpus_pages[corpus.is_content & ~corpus.in_menu]] = True
        self.eligible &= snapshot.pages.public
        self._texts = Vectors.of(corpus).texts

    def for_clicks(self) -> dict[str, Ranker]:
        """Predictions of the next page, public or not. Like the ranker's, they are filled with the busiest pages."""
        readers, everything = self._snapshot.readers, np.ones_like(self.eligible)
        ratings = self._trails.ratings(self._settings.interest_margin)
        interesting = popularity.top(*popularity.mean_interest(ratings, len(everything)))

        @cache
        def pearson(visitor: int) -> list[int]:
            row = readers.row_of(visitor)
            return [*ordered(NOTHING if row is None else Vector(*readers.predict(row)[:2])), *interesting.tolist()]

        methods: dict[str, _Candidates] = {
            POPULARITY: lambda _: (),
            MARKOV: self._markov,
            MULTI_STEP: self._multi_step,
            PEARSON: lambda question: pearson(question.visitor),
        }
        return self._rankers(methods, everything, self._snapshot.busiest.tolist(), DEPTH)

    def for_lists(self) -> dict[str, Ranker]:
        """Lists of `eligible` pages, filled with the most visited. TF-IDF is among them if the pages have text."""
        methods: dict[str, _Candidates] = {POPULARITY: lambda _: ()}
        if self._texts.nnz:
            methods[TF_IDF] = self._tf_idf()
        methods |= {MARKOV: self._markov, MULTI_STEP: self._multi_step}
        pages = np.flatnonzero(self.eligible)
        popular = ordered(Vector(pages, self._trails.audience[pages]))
        return self._rankers(methods, self.eligible, popular, self._settings.suggestions)

    def _rankers(
        self, methods: Mapping[str, _Candidates], allowed: Flags, filling: list[int], length: int
    ) -> dict[str, Ranker]:
        def rank(candidates: _Candidates, question: Question) -> list[int]:
            taken, found = set(map(self._numbers.get, question.trail)), []
            for page in chain(candidates(question), filling):
                if allowed[page] and page not in taken:
                    taken.add(page)
                    found.append(page)
                    if len(found) == length:
                        break
            return found

        return {name: partial(rank, candidates) for name, candidates in methods.items()}

    def _markov(self, question: Question) -> list[int]:
        page = self._numbers.get(question.trail[-1])
        return [] if page is None else ordered(self._snapshot.traversals.rows.row(page))

    def _multi_step(self, question: Question) -> list[int]:
        recent = [self._numbers.get(url) for url, _ in islice(groupby(reversed(question.trail)), markov.HISTORY)]
        return ordered(markov.predict(self._snapshot.traversals, recent[::-1]))

    def _tf_idf(self) -> _Candidates:
        """The pages whose text is most like that of the last page in the trail that has any."""
        texts, pages = self._texts, self._corpus_pages
        by_word, urls = texts.T.tocsr(), self._snapshot.pages.urls
        rows = {urls[pages[row]]: row for row in np.flatnonzero(np.diff(texts.indptr)).tolist()}

        @cache
        def nearest(row: int) -> list[int]:
            cosines = texts[row : row + 1] @ by_word
            found = pages[cosines.indices]
            best: list[int] = Vector(found, cosines.data * self.eligible[found]).best(_NEIGHBOURS).pages.tolist()
            return best

        return lambda question: next((nearest(rows[url]) for url in reversed(question.trail) if url in rows), [])


def ordered(scores: Vector) -> list[int]:
    """The pages, highest score first."""
    pages: list[int] = scores.best(len(scores.pages)).pages.tolist()
    return pages
