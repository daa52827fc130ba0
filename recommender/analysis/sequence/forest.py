"""A random forest whose features are the last states, with weights that decay by distance."""

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from recommender.analysis.sequence.model import taken
from recommender.arrays import Floats, Ints

_DECAY = 0.5
_MEMORY = 6  # states; older ones weigh too little to matter
_TREES = 16
_STEPS_PER_TREE = 20_000
_LEAVES = 1000  # each holds a number for every state, so this bounds memory


class Forest:
    def __init__(self, walks: Ints, features: Floats, size: int, seed: int) -> None:
        self._size = size
        targets = walks[:, 1:][taken(walks)]
        self._forest = RandomForestClassifier(
            _TREES,
            max_features=0.3,
            min_samples_leaf=8,
            max_leaf_nodes=_LEAVES,
            max_samples=min(len(targets), _STEPS_PER_TREE),
            random_state=seed,
            n_jobs=-1,
        ).fit(self._encoded(walks, features), targets)
        self._forest.n_jobs = 1  # threads would add up the trees in any order, and so round differently each run

    def chances(self, walks: Ints, features: Floats) -> Floats:
        encoded = self._encoded(walks, features)
        chances = np.zeros((encoded.shape[0], self._size))
        chances[:, self._forest.classes_] = self._forest.predict_proba(encoded)
        return chances

    def _encoded(self, walks: Ints, features: Floats) -> sparse.csr_matrix:
        walk, step = taken(walks).nonzero()
        row, distance = (step[:, None] >= np.arange(_MEMORY)).nonzero()
        past = sparse.csr_matrix(
            (_DECAY**distance, (row, walks[walk[row], step[row] - distance])), shape=(len(walk), self._size)
        )
        # A tree cannot add up the weights, so the position along the trail is a feature of its own.
        # Features are scaled by the step, so that one split can pick out "this kind of trail, late on". A greedy tree
        # would not get there in two where neither helps alone.
        along = sparse.csr_matrix(np.column_stack([np.ones(len(walks)), features]))[walk].multiply(step[:, None] + 1)
        return sparse.hstack([past, along], "csr", np.float32)
