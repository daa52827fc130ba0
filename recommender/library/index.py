"""An inverted index of texts, with TF-IDF weights."""

import numpy as np

from recommender.arrays import Floats, Ints, Vector
from recommender.catalog import words

QUERY_WORDS = 64  # the rest would make any two long texts alike
_MIN_LENGTH = 8.0  # or a text of one word would be just like any that stresses it


class WordIndex:
    """A text is given as one `words.bag`, or as several joined."""

    def __init__(self, bags: list[bytes]) -> None:
        sizes, hashes, counts = words.unpacked(bags)
        self._size = len(bags)
        keys, places = np.unique(
            hashes.astype(np.int64) << 31 | np.arange(len(bags)).repeat(sizes), return_inverse=True
        )
        self._words, self._texts = (keys >> 31).astype(np.uint32), (keys & 0x7FFFFFFF).astype(np.int32)
        uses = np.unique(self._words, return_counts=True)[1]
        weights = _weights(np.bincount(places, counts), self._idf(uses).repeat(uses))
        lengths = np.maximum(np.sqrt(np.bincount(self._texts, weights**2, self._size)), _MIN_LENGTH)
        self._weights = (weights / lengths[self._texts]).astype(np.float32)

    def query(self, bag: bytes) -> Vector:
        """Return a text's words, by hash, as a vector of length 1. Of a long text, only the strongest."""
        _, hashes, counts = words.unpacked([bag])
        hashes, places = np.unique(hashes, return_inverse=True)
        starts, ends = self._spans(hashes)
        weights = _weights(np.bincount(places, counts), self._idf(ends - starts))
        return Vector(hashes, weights / (np.linalg.norm(weights) or 1)).best(QUERY_WORDS)

    def search(self, query: Vector) -> tuple[Floats, Ints]:
        """Return each text's cosine with a query, and how many of its words it has."""
        cosines, found = np.zeros(self._size), np.zeros(self._size, np.int32)
        for start, end, weight in zip(*self._spans(query.pages), query.values, strict=True):
            cosines[self._texts[start:end]] += weight * self._weights[start:end]
            found[self._texts[start:end]] += 1
        return cosines, found

    def _spans(self, hashes: Ints) -> tuple[Ints, Ints]:
        return self._words.searchsorted(hashes), self._words.searchsorted(hashes, "right")

    def _idf(self, uses: Ints) -> Floats:
        idf: Floats = np.log((self._size + 1) / (uses + 0.5))
        return idf


def _weights(counts: Floats, idf: Floats) -> Floats:
    weights: Floats = counts**words.COUNT_POWER * idf
    return weights
