"""Clusters trails by k-means or by a threshold angle."""

from typing import Literal

import numpy as np
from msgspec import Struct

from recommender.analysis.clusters import kmeans, threshold
from recommender.analysis.clusters.angles import Paths
from recommender.analysis.clusters.kmeans import ALONE
from recommender.analysis.clusters.summaries import Cluster, summaries
from recommender.analysis.formats import counted
from recommender.analysis.source import Progress, TrailSet
from recommender.arrays import Ints
from recommender.errors import FootpathError

MAX_K = 100  # and the most clusters that are described
MAX_HOPS = 8
MIN_TRAILS = 4  # for any figures
FEW_TRAILS = 30  # for a verdict
CLEAR, FAIR = 0.5, 0.25  # silhouettes


class Clustering(Struct, frozen=True):
    """The result of `analyze_clusters`: the clusters, and each trail's label."""

    trails: int
    unit: str
    method: Literal["k-means", "threshold"]
    k: int  # the clusters found
    angle: float | None
    hops: int
    timed: bool  # whether viewing times weighed the sub-paths
    silhouette: float  # from -1 to 1: how much nearer trails are to their own cluster than to the next
    support: Literal["clear", "fair", "weak", "too_little_data"]
    tried: dict[int, float]  # the silhouette of each k, where k was chosen here
    alone: int  # trails in no cluster
    clusters: list[Cluster]  # largest first, up to MAX_K
    labels: list[int]  # for each trail, the place of its cluster by size, or -1


def analyze_clusters(
    trails: TrailSet,
    k: int | None = None,
    *,
    angle: float | None = None,
    hops: int = 2,
    seed: int = 0,
    progress: Progress | None = None,
) -> Clustering:
    """Group trails that share sub-paths of up to `hops` links, weighted by viewing time where it is known.

    The method is k-means, with `k` chosen by silhouette if it is None. With `angle`, in degrees, it is the threshold
    method instead. Raises FootpathError when there is nothing to group.
    """
    _check(trails, k, angle, hops)
    progress = progress or (lambda _: None)
    progress("Finding the ways taken")
    paths = Paths.of(trails, hops)
    if not paths.vectors.nnz:
        raise FootpathError(f"There is too little data: no two trails share a {trails.unit}. Collect more.")
    tried = {}
    if angle is not None:
        labels = threshold.labels_of(paths.vectors, angle, progress)
        labels = np.where(np.bincount(labels)[labels] > 1, labels, ALONE)
    else:
        if k is None:
            tried = kmeans.silhouettes(paths.vectors, seed, progress)
            k = kmeans.best_k(tried)
        progress(f"Making {counted(k, 'cluster')}")
        labels = kmeans.labels_of(paths.vectors, k, seed)
    labels = _by_size(labels)
    found = int(labels.max()) + 1
    progress("Describing the clusters")
    score = kmeans.silhouette(paths.vectors, labels, seed)
    too_little = len(trails) < FEW_TRAILS
    return Clustering(
        trails=len(trails),
        unit=trails.unit,
        method="k-means" if angle is None else "threshold",
        k=found,
        angle=angle,
        hops=hops,
        timed=trails.seconds is not None and not np.isnan(trails.seconds).all(),
        silhouette=score,
        support="too_little_data" if too_little else "clear" if score > CLEAR else "fair" if score > FAIR else "weak",
        tried=tried,
        alone=int((labels == ALONE).sum()),
        clusters=list(summaries(trails, paths, labels, min(found, MAX_K))),
        labels=labels.tolist(),
    )


def _by_size(labels: Ints) -> Ints:
    places = np.argsort(-np.bincount(labels[labels != ALONE], minlength=1), kind="stable").argsort()
    return np.where(labels == ALONE, ALONE, places[labels])


def _check(trails: TrailSet, k: int | None, angle: float | None, hops: int) -> None:
    if k is not None and angle is not None:
        raise FootpathError("Give --k for k-means or --angle for the threshold method, not both.")
    if k is not None and not 1 <= k <= MAX_K:
        raise FootpathError(f"Give a --k from 1 to {MAX_K}.")
    if angle is not None and not 0 <= angle <= 89:
        raise FootpathError("Give an --angle from 0 to 89 degrees.")
    if not 0 <= hops <= MAX_HOPS:
        raise FootpathError(f"Give --hops from 0 to {MAX_HOPS}.")
    if len(trails) < (least := max(MIN_TRAILS, k or 0)):
        raise FootpathError(
            f"There is too little data: {counted(len(trails), 'trail')}, where it takes {least}. "
            "Collect more, or lower --min-length."
        )
