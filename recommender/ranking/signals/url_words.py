"""Similarity by the words of URLs and titles, and nearness in the sorted list of URLs."""

import re
from typing import ClassVar, Self
from urllib.parse import unquote

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.signal import Signal
from recommender.ranking.vectors import LIKENESSES, likeness, packed

DIMENSIONS = 64
_WORD = re.compile(r"[^\W\d_]+|\d+")


class UrlWords(Signal, frozen=True):
    MEASURES: ClassVar = (*LIKENESSES, "after current", "after previous", "before current", "before previous")

    vectors: Ints
    order: Floats  # each page's place among the known ones, and last that of UNKNOWN

    @classmethod
    def fit(cls, past: Past) -> Self:
        from scipy import sparse

        pages, numbers = past.pages, dict[str, int]()
        known = np.flatnonzero(past.known).tolist()
        entries = [
            (page, numbers.setdefault(word, len(numbers)))
            for page in known
            for word in dict.fromkeys(
                _WORD.findall(f"{unquote(pages.urls[page])} {pages.titles.get(page, '')}".lower())
            )
        ]
        page, word = np.array(entries, int).reshape(-1, 2).T
        rarity = np.log((1 + len(known)) / np.bincount(word)).astype(np.float32)
        # Random directions keep cosines roughly, in far fewer dimensions than there are words.
        directions = np.random.default_rng(0).standard_normal((len(numbers), DIMENSIONS), np.float32)
        words = sparse.csr_array((rarity[word], (page, word)), (past.size, len(numbers)))
        order = np.where(past.known, past.known.cumsum(), np.nan).astype(np.float32)
        return cls(packed(words @ directions), order)

    def measures(self, queries: Queries, pages: Ints) -> list[Floats]:
        ahead = self.order[pages][:, :, None] - self.order[queries.recent[:, :2]][:, None]
        nearness = ahead / (ahead * ahead + 1)
        return [likeness(self.vectors, queries.recent, pages), np.fmax(nearness, 0), np.fmax(-nearness, 0)]
