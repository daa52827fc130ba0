"""DeepSubTrails: scores each trail under each set of features, with a sequence model that is given the features."""

import numpy as np
from msgspec import Struct
from scipy.cluster import hierarchy
from sklearn.cluster import HDBSCAN

from recommender.analysis.hypotheses.scoring import is_clearly_positive
from recommender.analysis.sequence.model import FittedModel
from recommender.analysis.subgroups.features import Feature
from recommender.arrays import Floats, Ints, places

MAX_SETS = 40
_MAP_TRAILS = 120
_TEST_TRAILS = 2000
_LEAST_EFFECT = 0.01
UNCLUSTERED = -1


class Effect(Struct, frozen=True):
    feature: str
    loss: float  # the rise in held-out loss when trails trade this feature among themselves
    matters: bool


class FeatureSet(Struct, frozen=True):
    values: dict[str, str]
    trails: int
    cluster: int  # from 0, or UNCLUSTERED
    losses: list[float]  # of each trail of the heat map


class ConditionedModel:
    def __init__(self, fitted: FittedModel, features: list[Feature], walks: Ints, codes: Ints) -> None:
        """`walks` and their feature `codes` must be held out from the model's training."""
        self._fitted, self._features, self._walks, self._codes = fitted, features, walks, codes

    def effects(self, rng: np.random.Generator) -> list[Effect]:
        walks, codes = self._walks[:_TEST_TRAILS], self._codes[:_TEST_TRAILS]
        own = self._losses(walks, codes)
        steps = ~np.isnan(own)
        effects = []
        for number, feature in enumerate(self._features):
            traded = codes.copy()
            traded[:, number] = rng.permutation(traded[:, number])
            rises = (self._losses(walks, traded) - own)[steps]
            matters = rises.mean() > _LEAST_EFFECT and is_clearly_positive(rises, steps.nonzero()[0])
            effects.append(Effect(feature.name, float(rises.mean()), bool(matters)))
        return effects

    def heat_map(self, all_codes: Ints, cluster: bool) -> tuple[list[FeatureSet], list[int | None]]:
        """Return the commonest feature sets, similar ones together, and the index of each shown trail's own set."""
        sets, sizes = np.unique(all_codes, axis=0, return_counts=True)
        common = np.argsort(-sizes, kind="stable")[:MAX_SETS]
        sets, sizes = sets[common], sizes[common]
        owners = np.full(len(self._codes), len(sets))
        for number, codes in enumerate(sets):
            owners[(self._codes == codes).all(axis=1)] = number
        # Each set in turn gives a trail. Other trails fill up what is left.
        by_set, turn = places(owners, np.zeros(len(owners)))
        shown = by_set[np.lexsort((by_set, turn, owners[by_set] == len(sets)))][:_MAP_TRAILS]
        pairs = self._losses(np.tile(self._walks[shown], (len(sets), 1)), sets.repeat(len(shown), axis=0))
        losses = np.nanmean(pairs, axis=1).reshape(len(sets), len(shown))

        clusters = np.full(len(sets), UNCLUSTERED)
        if cluster and len(sets) >= 4:
            clusters = HDBSCAN(min_cluster_size=2, min_samples=2, copy=True).fit_predict(losses)
        order = hierarchy.leaves_list(hierarchy.linkage(losses, "average", optimal_ordering=True))
        order = order[np.argsort(clusters[order] % len(sets), kind="stable")]
        rows = np.append(np.argsort(order), len(sets))[owners[shown]]
        columns = np.argsort(rows, kind="stable")
        found = [
            FeatureSet(
                {feature.name: feature.values[code] for feature, code in zip(self._features, sets[row], strict=True)},
                int(sizes[row]),
                int(clusters[row]),
                losses[row, columns].tolist(),
            )
            for row in order
        ]
        return found, [row if row < len(sets) else None for row in rows[columns].tolist()]

    def _losses(self, walks: Ints, codes: Ints) -> Floats:
        return self._fitted.score(walks, one_hot(self._features, codes)).loss


def one_hot(features: list[Feature], codes: Ints) -> Floats:
    return np.hstack([np.eye(len(each.values), dtype=np.float32)[codes[:, at]] for at, each in enumerate(features)])
