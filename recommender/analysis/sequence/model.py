"""The interface of a sequence model, and its input: walks, which are trails padded to one length."""

from typing import Protocol

import numpy as np

from recommender.arrays import Flags, Floats, Ints

END = -1


class SequenceModel(Protocol):
    def __init__(self, walks: Ints, features: Floats, size: int, seed: int) -> None:
        """Learn from walks over the states 0 to `size` - 1. `features` is walks x flags, and may be empty."""

    def chances(self, walks: Ints, features: Floats) -> Floats:
        """Return the probability of every next state, with a row for each step, walk by walk."""


def taken(walks: Ints) -> Flags:
    """Return a mask of the steps that are not padding. Column 0 is the step from the first page to the second."""
    return np.asarray(walks[:, 1:] != END)
