"""Comparing a query with pages by their keywords."""

import numpy as np

from recommender.arrays import Floats, Ints, numbered
from recommender.content.model import FULL_WEIGHT, WORD_NUMBERS, Content
from recommender.ranking.queries import PROFILES, UNKNOWN, Queries


def query_words(content: Content, queries: Queries) -> list[tuple[Ints, Floats]]:
    """For each query, the distinct keywords of its pages, and their weights in each profile."""

    def gathered(_: Queries) -> list[tuple[Ints, Floats]]:
        found = []
        for query, profiles in zip(queries.each, queries.profiles, strict=True):
            pages = np.array([*query.pages, UNKNOWN])
            words, word = numbered(content.keywords[pages].ravel().astype(np.intp), WORD_NUMBERS)
            by_page = np.zeros((len(words), len(pages)), np.float32)
            by_page[word.reshape(len(pages), -1), np.arange(len(pages))[:, None]] = content.keyword_weights[pages]
            found.append((words, by_page[:, :-1] @ profiles[:, : len(query.pages)].T))
        return found

    return queries.memo(gathered)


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
