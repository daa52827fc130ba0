"""Pages as short vectors, and how alike a candidate is to the pages of a query."""

from typing import Any

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.ranking.queries import PROFILES, Queries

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
