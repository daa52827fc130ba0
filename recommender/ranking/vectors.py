"""Pages as short vectors, and how alike a candidate is to the pages of a trail."""

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.ranking.queries import RECENT

LIKENESSES = ("like current", "like previous", "like earlier")
_MIXES = np.array([np.eye(RECENT)[0], np.eye(RECENT)[1], 0.3 * (np.arange(RECENT) >= 2)], np.float32)
_UNIT = 127


def packed(vectors: Floats) -> Ints:
    """Unit vectors in a byte for each dimension, and a last one of zeros for UNKNOWN."""
    units = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return np.pad(np.rint(units * _UNIT).astype(np.int8), ((0, 1), (0, 0)))


def likeness(vectors: Ints, recent: Ints, pages: Ints) -> Floats:
    """Cosines, as queries x pages x LIKENESSES."""
    trail = _MIXES @ vectors[recent].astype(np.float32) / _UNIT**2
    cosines: Floats = vectors[pages].astype(np.float32) @ trail.transpose(0, 2, 1)
    return cosines
