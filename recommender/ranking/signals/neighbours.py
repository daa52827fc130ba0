"""Item-to-item collaborative filtering: pages that the same visitors read, in any of their visits."""

from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Floats, Ints, Rows, highest
from recommender.models.markov import SEVERAL
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import HISTORY_PAGES, Queries
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.similarity import LIKENESSES, embed, likeness, packed
from recommender.ranking.tables import ROW_LIMIT, Votes, profile_columns, profile_votes, strongest_source

DIMENSIONS, BROAD_DIMENSIONS = 48, 12  # few can be trusted while visitors are few
SHRINKAGE = 5.0  # readers, added to the divisor of each cosine
CLOSE = 0.1  # the cosine at which two pages are said to share their readers
_BLOCK = 512  # pages


class Neighbours(Signal, frozen=True):
    VOTES: ClassVar = profile_columns("cosine", 0.3, 0.15, 0.6)
    PAGE_FEATURES: ClassVar = (*LIKENESSES, *(f"broadly {name}" for name in LIKENESSES))

    cosines: Rows  # of the readers whom two pages share beyond chance. It takes several.
    vectors: Ints
    broad_vectors: Ints

    @classmethod
    def fit(cls, past: Past) -> Self:
        from scipy.sparse import vstack

        from recommender.content.matrices import matrix, strongest

        person, page, worth, time = past.readings
        kept = highest(person, time, HISTORY_PAGES)
        person, page, worth = person[kept], page[kept], worth[kept]
        read = matrix(page, person, worth, (past.size, len(past.groups)))
        readers, by_person, depth = read.sum(axis=1), read.T.tocsr(), np.bincount(person, worth)
        # The readers whom two pages would share by chance, for each reader of both.
        rate = (depth * (depth - 1).clip(0)).sum() / max(depth.sum(), 1) ** 2
        blocks = []
        for start in range(0, past.size or 1, _BLOCK):
            shared = read[start : start + _BLOCK] @ by_person
            one, other = np.arange(start, start + shared.shape[0]).repeat(np.diff(shared.indptr)), shared.indices
            both = readers[one] * readers[other]
            excess = (shared.data - rate * both).clip(0) * (one != other) * (shared.data >= SEVERAL)
            shared.data = (excess / (np.sqrt(both) + SHRINKAGE)).astype(np.float32)
            shared.eliminate_zeros()
            blocks.append(strongest(shared, ROW_LIMIT))
        near = vstack(blocks, "csr")
        # Or the busiest pages and the keenest visitors would take all the dimensions.
        read.data /= np.sqrt(np.sqrt(readers.repeat(np.diff(read.indptr)) * np.bincount(person)[read.indices]))
        cosines, vectors = Rows(near.indptr, near.indices, near.data.astype(np.float16)), embed(read, DIMENSIONS)
        return cls(cosines, packed(vectors), packed(vectors[:, -BROAD_DIMENSIONS:]))

    def forget(self, trace: Trace) -> None:
        trace.out_of_pairs(self.cosines)
        trace.out_of_pages(self.vectors, self.broad_vectors)

    def votes(self, queries: Queries) -> list[Votes]:
        return [profile_votes(self.cosines, queries)]

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        return [likeness(vectors, queries, pages) for vectors in (self.vectors, self.broad_vectors)]

    def reason(self, queries: Queries, page: int) -> Reason | None:
        source, cosine = strongest_source(self.cosines, queries, page)
        return Reason("reason_together", source) if cosine >= CLOSE else None
