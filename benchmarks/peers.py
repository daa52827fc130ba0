"""Textbook recommenders, to compare Footpath with.

A peer yields a model for each point of a small grid. A model takes trails as a sparse matrix, with a row of weights for
each, and scores every page. The best point is chosen on the very questions that are scored, which favours the peers.
"""

from collections import defaultdict
from functools import cached_property
from itertools import product

import numpy as np
from scipy import linalg, sparse
from sklearn.feature_extraction.text import TfidfVectorizer

# How much of a trail a model sees: the weight of the page that is so many steps before the last.
WINDOWS = {
    "the last page": lambda age: age < 1,
    "the last 3 pages": lambda age: age < 3,
    "a trail that fades fast": lambda age: 0.5**age,
    "a trail that fades slowly": lambda age: 0.8**age,
    "the whole trail": lambda age: 1,
}


class TrainingData:
    """Trails of URLs, and the title and text of each page where those are known."""

    def __init__(self, trails, texts=None):
        self.texts = texts or {}
        self.urls = list(dict.fromkeys([*self.texts, *(url for trail in trails for url in trail)]))
        self.numbers = {url: number for number, url in enumerate(self.urls)}
        self.trails = [[self.numbers[url] for url in trail] for trail in trails]
        self.opened = self.matrix(trails, WINDOWS["the whole trail"])
        self.audience = self.opened.sum(axis=0)

    def matrix(self, trails, weight):
        """A row for each trail. A page that it has twice weighs as its latest view."""
        rows = sparse.dok_array((len(trails), len(self.urls)), dtype=np.float32)
        for row, trail in enumerate(trails):
            for position, url in enumerate(trail, 1):
                if url in self.numbers:
                    rows[row, self.numbers[url]] = weight(len(trail) - position)
        return rows.tocsr()

    @cached_property
    def gram(self):
        """How many trails have each pair of pages."""
        return (self.opened.T @ self.opened).toarray()

    def transitions(self, reach, power=1):
        """Count each page after each other, up to `reach` steps on, as 1 / their distance to a power."""
        counts = np.zeros((len(self.urls),) * 2, np.float32)
        for distance in range(1, reach + 1):
            sources = [page for trail in self.trails for page in trail[:-distance]]
            targets = [page for trail in self.trails for page in trail[distance:]]
            np.add.at(counts, (sources, targets), distance**-power)
        return counts


def popularity(data):
    yield "by visits", lambda trails: np.tile(data.audience, (trails.shape[0], 1))


def tf_idf(data):
    pages = [data.texts.get(url, ("", "")) for url in data.urls]
    for repeats, stop_words in product((1, 3), (None, "english")):
        vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words=stop_words, dtype=np.float32)
        vectors = vectorizer.fit_transform(f"{title} " * repeats + text for title, text in pages)
        yield f"title x {repeats}, {stop_words or 'no'} stop words", _item_to_item((vectors @ vectors.T).toarray())


def markov(data):
    """Over more than the last page it is a mixture of first-order chains."""
    yield "first order", _item_to_item(_shares(data.transitions(1)))


def sequential_rules(data):
    for reach, power in ((3, 1), (10, 1), (30, 1), (10, 3)):
        counts = data.transitions(reach, power)
        yield f"reach {reach}, power {power}, counts", _item_to_item(counts)
        yield f"reach {reach}, power {power}, shares", _item_to_item(_shares(counts))


def item_knn(data):
    for shrinkage in (1, 20):
        cosines = data.gram / (np.sqrt(np.outer(data.audience, data.audience)) + shrinkage)
        np.fill_diagonal(cosines, 0)
        ordered = np.sort(cosines)
        for count in (20, 200):
            least = ordered[:, [-min(count, len(ordered))]]
            yield f"{count} neighbours, shrinkage {shrinkage}", _item_to_item(cosines * (cosines >= least))


def ease(data):
    """Steck (2019): a ridge regression of each page on all the others."""
    for penalty in (10, 50, 250, 1000):
        inverse = linalg.inv(data.gram + penalty * np.eye(len(data.urls), dtype=np.float32))
        weights = inverse / -inverse.diagonal()
        np.fill_diagonal(weights, 0)
        yield f"penalty {penalty}", _item_to_item(weights)


def als(data):
    """Hu, Koren and Volinsky (2008). A trail's factors are solved for when it is asked about."""
    by_page = data.opened.T.tocsr()
    for size, (confidence, penalty) in product((32, 128), ((5, 10), (20, 50))):
        pages = np.random.default_rng(0).normal(0, 0.1, (len(data.urls), size)).astype(np.float32)
        for _ in range(10):
            pages = _factors(by_page * confidence, _factors(data.opened * confidence, pages, penalty), penalty)

        def model(trails, pages=pages, confidence=confidence, penalty=penalty):
            return _factors(trails * confidence, pages, penalty) @ pages.T

        yield f"{size} factors, confidence {confidence}, penalty {penalty}", model


PEERS = {
    "popularity": popularity,
    "TF-IDF": tf_idf,
    "Markov": markov,
    "sequential rules": sequential_rules,
    "item kNN": item_knn,
    "EASE": ease,
    "ALS": als,
}


def tuned(name, data, tasks, length):
    """Return a peer's best score at each task, with its settings.

    A task is a pair: the trails to ask about, and a function that scores their lists of `length` URLs.
    """
    asked = {(task, window): data.matrix(tasks[task][0], WINDOWS[window]) for task, window in product(tasks, WINDOWS)}
    seen = {task: data.matrix(trails, WINDOWS["the whole trail"]).nonzero() for task, (trails, _) in tasks.items()}
    results = defaultdict(list)
    for settings, model in PEERS[name](data):
        for (task, window), trails in asked.items():
            _, measure = tasks[task]
            results[task].append((measure(_best(data, model(trails), seen[task], length)), f"{settings}, {window}"))
    return {task: max(found, key=lambda result: result[0]) for task, found in results.items()}


def _best(data, scores, seen, length):
    """Each row's best unseen pages. Popular ones fill a list where a model has nothing to say."""
    scores += 1e-12 * data.audience
    scores[seen] = -np.inf
    rows, length = np.arange(len(scores))[:, None], min(length, len(data.urls))
    top = scores.argpartition(-length)[:, -length:]
    top = top[rows, (-scores[rows, top]).argsort()]
    unseen = scores[rows, top] > -np.inf
    return [[data.urls[page] for page in pages[kept]] for pages, kept in zip(top, unseen, strict=True)]


def _item_to_item(weights):
    return lambda trails: trails @ weights


def _shares(counts):
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)


def _factors(confidence, others, penalty):
    """Solve each row's weighted least squares, all rows at once, by a few steps of conjugate gradients."""
    base = others.T @ others + penalty * np.eye(others.shape[1], dtype=np.float32)
    entries = confidence.tocoo()
    opened = others[entries.col]

    def times(vectors):
        weights = entries.data * np.einsum("ij,ij->i", vectors[entries.row], opened)
        return vectors @ base + sparse.csr_array((weights, entries.coords), entries.shape) @ others

    def dot(one, other):
        return np.einsum("ij,ij->i", one, other)[:, None] + 1e-20

    residual = direction = (confidence + confidence.sign()) @ others
    solution = np.zeros_like(residual)
    for _ in range(6):
        image, before = times(direction), dot(residual, residual)
        step = before / dot(direction, image)
        solution, residual = solution + step * direction, residual - step * image
        direction = residual + dot(residual, residual) / before * direction
    return solution
