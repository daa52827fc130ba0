"""An inverted index of texts, with TF-IDF weights."""

from collections.abc import Mapping

import numpy as np

from recommender.arrays import Floats, Ints, Vector
from recommender.catalog import words

QUERY_WORDS = 64  # the rest would make any two long texts alike
_MAX_CHANGED = 0.1  # of the texts
_MIN_LENGTH = 8.0  # or a text of one word would be just like any that stresses it


class WordIndex:
    """A text is given as one `words.bag`, or as several joined."""

    def __init__(self, bags: list[bytes], known: "WordIndex | None" = None) -> None:
        """Words weigh as in the `known` index, if there is one."""
        sizes, hashes, counts = words.unpacked(bags)
        self._size = len(bags)
        keys, places = np.unique(
            hashes.astype(np.int64) << 31 | np.arange(len(bags)).repeat(sizes), return_inverse=True
        )
        self._words, self._texts = (keys >> 31).astype(np.uint32), (keys & 0x7FFFFFFF).astype(np.int32)
        distinct, uses = np.unique(self._words, return_counts=True)
        weights = _weights(np.bincount(places, counts), (known or self).idf(distinct).repeat(uses))
        lengths = np.maximum(np.sqrt(np.bincount(self._texts, weights**2, self._size)), _MIN_LENGTH)
        self._weights = (weights / lengths[self._texts]).astype(np.float32)

    def query(self, bag: bytes) -> Vector:
        """Return a text's words, by hash, as a vector of length 1. Of a long text, only the strongest."""
        _, hashes, counts = words.unpacked([bag])
        hashes, places = np.unique(hashes, return_inverse=True)
        weights = _weights(np.bincount(places, counts), self.idf(hashes))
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

    def idf(self, hashes: Ints) -> Floats:
        starts, ends = self._spans(hashes)
        idf: Floats = np.log((self._size + 1) / (ends - starts + 0.5))
        return idf


class Texts[K]:
    """Texts by key. It keeps an `earlier` one's index, with a second for what has changed, until that is much."""

    def __init__(self, bags: Mapping[K, bytes], earlier: "Texts[K] | None" = None) -> None:
        self._bags = dict(bags)
        self._indexed: dict[K, bytes] = earlier._indexed if earlier else {}
        self._added = {key: bag for key, bag in self._bags.items() if bag is not self._indexed.get(key)}
        is_kept = len(self._added) <= _MAX_CHANGED * len(self._indexed)
        if not is_kept:
            self._indexed, self._added = self._bags, {}
        self._whole: WordIndex = earlier._whole if earlier and is_kept else WordIndex(list(self._indexed.values()))
        self._changes = WordIndex(list(self._added.values()), self._whole)
        self.query = self._whole.query

    def search(self, query: Vector, least: float = 0, *, every_word: bool = False) -> dict[K, float]:
        """Return the texts that share a word with a query, each with its cosine, the highest first."""
        matches = []
        for bags, index in (self._indexed, self._whole), (self._added, self._changes):
            (cosines, found), keys = index.search(query), list(bags)
            is_match = (cosines >= least) & (found >= max(1, every_word * len(query.pages)))
            matched = zip(map(keys.__getitem__, np.flatnonzero(is_match)), cosines[is_match].tolist(), strict=True)
            matches += [(key, cosine) for key, cosine in matched if bags[key] is self._bags.get(key)]
        return dict(sorted(matches, key=lambda match: -match[1]))


def _weights(counts: Floats, idf: Floats) -> Floats:
    weights: Floats = counts**words.COUNT_POWER * idf
    return weights
