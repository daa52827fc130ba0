"""Spherical k-means, and the choice of k.

A trail joins the centre at the smallest angle. By Euclidean distance, as in scikit-learn, every stray trail is nearest
to one short centre, and that cluster of strays takes the place of a real one.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import silhouette_score

from recommender.analysis.source import Progress
from recommender.arrays import Floats, Ints

ALONE = -1  # the label of a trail that is like no other
MOST_TRIED = 20
TRAILS_PER_CLUSTER = 5  # at the highest k tried
NEARLY_AS_GOOD = 0.95  # of the best silhouette, for which fewer clusters are preferred
_SAMPLE = 3000
_STARTS = 10
_CANDIDATES = 8
_ROUNDS = 50
_SETTLED = 0.0005  # the share of trails that may still change cluster
_ROUNDING = 1e-12


def labels_of(vectors: sparse.csr_array, k: int, seed: int, starts: int = _STARTS) -> Ints:
    """Cluster the rows. Several starts are tried on a sample, and the best is refined on all rows."""
    random = np.random.default_rng(seed)
    rows = vectors[_sample(vectors.shape[0], seed, max(_SAMPLE, 100 * k))]
    fits = (_refined(rows, _initial_centres(rows, k, random)) for _ in range(starts))
    return _refined(vectors, max(fits, key=lambda fit: fit.closeness).centres).labels


class _Fit(NamedTuple):
    labels: Ints
    centres: Floats  # a column of unit length for each cluster
    closeness: float


def _initial_centres(rows: sparse.csr_array, k: int, random: np.random.Generator) -> Floats:
    """Choose the initial centres by greedy k-means++."""
    nearest, chosen = np.zeros(rows.shape[0]), []
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    for _ in range(k):
        far = (lengths - nearest).clip(0) + _ROUNDING
        drawn = random.choice(len(far), _CANDIDATES, p=far / far.sum())
        cosines = np.maximum(rows @ _unit(rows[drawn].toarray().T), nearest[:, None])
        best = cosines.sum(axis=0).argmax()
        nearest = cosines[:, best]
        chosen.append(drawn[best])
    return _unit(rows[chosen].toarray().T)


def _refined(rows: sparse.csr_array, centres: Floats) -> _Fit:
    width, k = centres.shape
    labels, sizes = np.full(rows.shape[0], ALONE), np.diff(rows.indptr)
    for _ in range(_ROUNDS):
        cosines = rows @ centres
        nearest = cosines.max(axis=1)
        # A trail at right angles to every centre belongs to none.
        before, labels = labels, np.where(nearest > 0, cosines.argmax(axis=1), ALONE)
        if np.mean(labels != before) <= _SETTLED:
            break
        entries = labels.repeat(sizes)
        sums = np.bincount(rows.indices * np.int64(k) + entries.clip(0), rows.data * (entries != ALONE), width * k)
        centres = _unit(sums.reshape(width, k))
    return _Fit(labels, centres, float(nearest.sum()))


def _unit(columns: Floats) -> Floats:
    unit: Floats = columns / np.linalg.norm(columns, axis=0).clip(_ROUNDING)
    return unit


def silhouettes(vectors: sparse.csr_array, seed: int, progress: Progress) -> dict[int, float]:
    """Return the silhouette of each k worth trying, on a sample of the trails."""
    rows = vectors[_sample(vectors.shape[0], seed)]
    rows = rows[:, np.unique(rows.indices)]
    distances = _distances(rows)
    most = max(2, min(MOST_TRIED, rows.shape[0] // TRAILS_PER_CLUSTER))
    scores = {}
    for k in range(2, most + 1):
        progress(f"Trying {k} clusters, of up to {most}")
        scores[k] = _silhouette(distances, labels_of(rows, k, seed, starts=3))
    return scores


def best_k(scores: dict[int, float]) -> int:
    best = max(scores.values())
    return min(k for k, score in scores.items() if score >= min(best, best * NEARLY_AS_GOOD))


def silhouette(vectors: sparse.csr_array, labels: Ints, seed: int) -> float:
    sample = _sample(len(labels), seed)
    return _silhouette(_distances(vectors[sample]), labels[sample])


def _silhouette(distances: Floats, labels: Ints) -> float:
    """Return the mean silhouette. A trail in no cluster scores 0, so that leaving trails out gains nothing."""
    labels = np.where(labels == ALONE, -1 - np.arange(len(labels)), labels)
    if not 1 < len(np.unique(labels)) < len(labels):
        return 0.0
    return float(silhouette_score(distances, labels, metric="precomputed"))


def _distances(rows: sparse.csr_array) -> Floats:
    distances: Floats = (1 - (rows @ rows.T).astype(np.float32).toarray()).clip(0)
    np.fill_diagonal(distances, 0)
    return distances


def _sample(size: int, seed: int, most: int = _SAMPLE) -> Ints:
    return np.sort(np.random.default_rng(seed).permutation(size)[:most])
