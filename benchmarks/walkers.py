"""The synthetic walkers of Koopmann et al. 2023, section 4.1. Tests use small versions."""

import numpy as np
import polars as pl

from recommender.analysis.hypotheses.hypothesis import Groups, Hypothesis, Matrix, Mixed, draw_walks
from recommender.analysis.source import TrailSet
from recommender.arrays import Floats, Ints


def graph(nodes: int, links: int, rng: np.random.Generator) -> Floats:
    """Barabási-Albert: each new node links to earlier ones, chosen in proportion to their degree."""
    adjacent = np.zeros((nodes, nodes))
    for node in range(links, nodes):
        degrees = adjacent[:node].sum(axis=1) if node > links else np.ones(links)
        chosen = rng.choice(node, links, replace=False, p=degrees / degrees.sum())
        adjacent[node, chosen] = adjacent[chosen, node] = 1
    return adjacent


def _without_memory(steps: list[Floats]) -> Floats:
    """The expected transitions of walks that start anywhere and take these steps. Not in the paper."""
    at, expected = np.ones(len(steps[0])), np.zeros_like(steps[0])
    for step in steps:
        expected += at[:, None] * step
        at = at @ step
    return expected


class Walkers:
    def __init__(self, nodes: int = 100, links: int = 10, length: int = 20, seed: int = 0) -> None:
        self.nodes, self.length, self.middle = nodes, length, length // 2
        self._rng = np.random.default_rng(seed)
        adjacent, parity = graph(nodes, links, self._rng), np.arange(nodes) % 2
        to_even, to_odd = (adjacent * side / np.maximum(adjacent @ side, 1)[:, None] for side in (1 - parity, parity))
        even, odd = Matrix("even", to_even), Matrix("odd", to_odd)
        mostly_even = Matrix("even, biased", 0.9 * to_even + 0.1 * to_odd)
        mostly_odd = Matrix("odd, biased", 0.1 * to_even + 0.9 * to_odd)
        self.halves = Groups.at_step(self.middle)
        pairs = Groups(["odd", "even"], lambda histories: (histories.lengths - 1) // 2 % 2)
        hypotheses: list[Hypothesis] = [
            even,
            odd,
            mostly_even,
            Matrix("random", adjacent),
            Matrix("twin", _without_memory([to_even if step // 2 % 2 else to_odd for step in range(length - 1)])),
            Matrix("teleport", np.ones((nodes, nodes))),
            Mixed("first even", self.halves, [even, odd]),
            Mixed("first odd", self.halves, [odd, even]),
            Mixed("first even, biased", self.halves, [mostly_even, mostly_odd]),
            Mixed("two odd, two even", pairs, [odd, even]),
        ]
        self.hypotheses = {hypothesis.name: hypothesis for hypothesis in hypotheses}

    def walks(self, behaviours: list[str], per_node: int) -> Ints:
        """So many walks from each node for each behaviour, behaviour by behaviour."""
        like = np.tile(np.arange(self.nodes), per_node)[:, None].repeat(self.length, axis=1)
        trails = np.arange(len(like))
        return np.concatenate([draw_walks(self.hypotheses[name], like, trails, self._rng) for name in behaviours])

    def trails(self, behaviours: list[str], per_node: int) -> TrailSet:
        """Those walks, with a feature that is 1 for each behaviour, and two of noise."""
        walks = self.walks(behaviours, per_node)
        which = np.eye(len(behaviours), dtype=int).repeat(self.nodes * per_node, axis=0)
        columns = np.column_stack([which, self._rng.integers(2, size=(len(walks), 2))])
        features = pl.DataFrame(columns, [*behaviours, "noise 1", "noise 2"], orient="row")
        starts = np.arange(len(walks) + 1) * self.length
        return TrailSet(walks.ravel(), starts, [str(node) for node in range(self.nodes)], features=features)
