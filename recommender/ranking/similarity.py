"""The cosine similarity of candidates to a query's pages: by embeddings, and by keywords."""

from typing import Any

import numpy as np

from recommender.arrays import Floats, Ints, numbered
from recommender.content.model import FULL_WEIGHT, WORD_NUMBERS, Content
from recommender.ranking.queries import PROFILES, UNKNOWN, Queries, Query

LIKENESSES = tuple(f"like {profile}" for profile in PROFILES)
_UNIT = 127
_ROUNDS = 2


def embed(rows: Any, dimensions: int) -> Floats:
    """Project the rows of a sparse matrix on its leading singular vectors, the strongest last, by power iteration."""
    basis = np.random.default_rng(0).standard_normal((rows.shape[0], dimensions), np.float32)
    for _ in range(_ROUNDS):
        basis = np.linalg.qr(rows @ (rows.T @ basis)).Q
    squares, rotation = np.linalg.eigh((right := rows.T @ basis).T @ right)
    # Rounding would give an empty row a direction.
    vectors: Floats = basis @ rotation * np.sqrt(squares.clip(0)) * (np.diff(rows.indptr) > 0)[:, None]
    return vectors


def packed(vectors: Floats) -> Ints:
    """Unit vectors in a byte for each dimension, and a last one of zeros for UNKNOWN."""
    units = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return np.pad(np.rint(units * _UNIT).astype(np.int8), ((0, 1), (0, 0)))


def likeness(vectors: Ints, queries: Queries, pages: Ints) -> Floats:
    """Cosines with each profile, as queries x pages x LIKENESSES."""
    profiles = queries.profiles @ vectors[queries.pages].astype(np.float32)
    profiles /= np.sqrt((profiles * profiles).sum(axis=2, keepdims=True)) * _UNIT + 1
    cosines: Floats = vectors[pages].astype(np.float32) @ profiles.transpose(0, 2, 1)
    return cosines


def query_words(content: Content, queries: Queries) -> list[tuple[Ints, Floats]]:
    """For each query, the distinct keywords of its pages, and their weights in each profile."""

    def words_of(query: Query, profiles: Floats) -> tuple[Ints, Floats]:
        pages = np.array([*query.pages, UNKNOWN])
        words, word = numbered(content.keywords[pages].ravel().astype(np.intp), WORD_NUMBERS)
        by_page = np.zeros((len(words), len(pages)), np.float32)
        by_page[word.reshape(len(pages), -1), np.arange(len(pages))[:, None]] = content.keyword_weights[pages]
        return words, by_page[:, :-1] @ profiles[:, : len(query.pages)].T

    return queries.memo(lambda _: list(map(words_of, queries.each, queries.profiles)))


def similarities(content: Content, queries: Queries, pages: Ints) -> Floats:
    """About the cosine of each query's profiles with some pages, as queries x places x PROFILES."""
    products = np.empty((*pages.shape, len(PROFILES)), np.float32)
    for query, (words, weights) in enumerate(query_words(content, queries)):
        # The last word is the padding, which has no weight. It stands for those that the query lacks too.
        places = np.full(WORD_NUMBERS, len(words) - 1, np.uint16)
        places[words] = np.arange(len(words))
        shared = weights.take(places.take(content.keywords[pages[query]]), axis=0)
        products[query] = (content.keyword_weights[pages[query], None].astype(np.float32) @ shared)[:, 0]
    return products / FULL_WEIGHT**2
