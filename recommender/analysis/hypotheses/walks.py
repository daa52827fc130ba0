"""Draws random walks from a hypothesis, for DeepHypTrails and DeepMixedTrails."""

import numpy as np

from recommender.analysis.hypotheses.hypothesis import Histories, Hypothesis
from recommender.analysis.sequence.model import END
from recommender.arrays import Ints


def draw_walks(hypothesis: Hypothesis, like: Ints, trails: Ints, rng: np.random.Generator) -> Ints:
    """Draw walks with the same first pages and lengths as `like`, so that only their choices differ."""
    walks = np.full(like.shape, END, np.int32)
    walks[:, 0] = like[:, 0]
    for length in range(1, like.shape[1]):
        going = (like[:, length] != END).nonzero()[0]
        begins = going * like.shape[1]
        histories = Histories(walks.ravel(), begins, begins + length, trails[going])
        walks[going, length] = hypothesis.beliefs(histories).draw(rng)
    return walks
