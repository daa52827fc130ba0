"""Counts n-grams: transitions with their histories. Only those that occur are held, so nothing grows with S^k."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from recommender.analysis.source import TrailSet
from recommender.arrays import Ints

RESET = 0  # stands before and after each trail; state `i` of the trails is `i + 1` here


class Chain(NamedTuple):
    """The distinct pairs of a context and a next state at one order, sorted by context."""

    context: Ints  # numbered from 0
    counts: Ints
    of_gram: Ints  # for each gram, its pair


class Grams(NamedTuple):
    """The n-grams of the trails: a row for each transition, or for each set of equal ones."""

    names: list[str | None]  # of the states, with None for RESET
    size: int  # S: their number
    target: Ints
    history: list[Ints]  # the state before the target, the one before that, and so on
    fold: Ints
    weight: Ints

    @classmethod
    def of(cls, trails: TrailSet, depth: int, fold_of_trail: Ints) -> Self:
        names, size = [None, *trails.names], len(trails.names) + 1
        target = np.insert(trails.states.astype(np.min_scalar_type(size)) + 1, trails.starts[1:], RESET)
        history = [np.roll(target, 1)]
        inside = history[0] != RESET
        for _ in range(depth - 1):
            history.append(np.roll(history[-1], 1) * inside)
        fold = fold_of_trail.repeat(trails.lengths + 1)
        keys = (int(fold_of_trail.max()) + 1) * size ** (depth + 1)
        if keys >= 2**63:
            return cls(names, size, target, history, fold, np.ones(len(target), np.int64))

        # One sort of packed keys leaves far fewer rows for each order to go through.
        key: Ints = fold.astype(np.int32 if keys < 2**31 else np.int64)
        for column in (*history, target):
            key *= size
            key += column
        key, weight = np.unique(key, return_counts=True)
        columns = []
        for _ in range(depth + 1):
            key, column = np.divmod(key, size)
            columns.append(column.astype(target.dtype))
        return cls(names, size, columns[0], columns[:0:-1], key.astype(fold.dtype), weight)

    def chains(self) -> Iterator[Chain]:
        """Yield the chain of order 0, then of order 1, and so on."""
        context: Ints = np.zeros(len(self.target), np.int64)
        for earlier in (None, *self.history):
            if earlier is not None:
                context = _numbered(context * self.size + earlier)[1]
            pairs, of_gram = _numbered(context * self.size + self.target)
            yield Chain(pairs // self.size, totals(of_gram, self.weight), of_gram)


def _numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Return the distinct keys, and each key's place among them. Small keys need no sort, and far less memory."""
    if (span := int(keys.max()) + 1) > 4 * len(keys):
        return np.unique_inverse(keys)
    used = np.zeros(span, bool)
    used[keys] = True
    return np.flatnonzero(used), (used.cumsum(dtype=np.int32) - 1)[keys].astype(np.int64)


def totals(groups: Ints, weights: Ints, size: int = 0) -> Ints:
    return np.bincount(groups, weights, size).astype(np.int64)
