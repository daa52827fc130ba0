"""SubTrails: searches for the conjunctions of features whose transitions differ most from those of all trails.

The distance is total variation, with each row weighted by its steps. Any subgroup has some distance by chance, and
of hundreds one will look remarkable. So the whole search is repeated on shuffled data, and a subgroup must beat the
best that a shuffle finds. There are two shuffles, as each alone has a blind spot, and it must beat both:

- Whole trails trade features with trails of like length. Steps within a trail are alike, and this keeps them so.
- Steps from the same page trade targets. A subgroup that merely stands on other pages gains nothing here.
"""

import itertools

import numpy as np
from msgspec import Struct
from numpy.random import Generator
from scipy import sparse

from recommender.analysis.hypotheses.hypothesis import Histories
from recommender.analysis.source import Progress
from recommender.analysis.subgroups.features import Feature
from recommender.arrays import Flags, Floats, Ints

SHUFFLES = 99
MIN_TRAILS = 20
MAX_SUBGROUPS = 1000
MAX_MOVES = 1000
_MAX_SOURCES = 200
OTHER = -1

type Conditions = tuple[tuple[int, int], ...]  # pairs of a feature and its value


class Move(Struct, frozen=True):
    source: str
    target: str
    share: float  # of the subgroup's steps from the source
    share_elsewhere: float


class Subgroup(Struct, frozen=True):
    conditions: dict[str, str]
    trails: int
    distance: float  # the share of its steps that would have to go elsewhere for it to match all trails
    score: float  # standard deviations over shuffled data
    p: float  # the chance that the search finds as high a score anywhere, where no subgroup differs
    move: Move | None  # the transition that it makes most in excess of the rest


class Transitions:
    """The transitions from the pages that are left most often. A page's rare ones share the target OTHER."""

    def __init__(self, steps: Histories, names: list[str]) -> None:
        self._names, sources = names, steps.pages
        kept = np.isin(sources, np.argsort(-np.bincount(sources), kind="stable")[:_MAX_SOURCES])
        order = kept.nonzero()[0][np.argsort(sources[kept], kind="stable")]
        sources, targets, self.trails = sources[order].astype(np.int64), steps.targets[order], steps.trails[order]
        width = int(targets.max()) + 2
        _, moves, counts = np.unique(sources * width + targets, return_inverse=True, return_counts=True)
        common = np.isin(moves, np.argsort(-counts, kind="stable")[:MAX_MOVES]) & (counts[moves] > 1)
        cells, self.cells = np.unique(sources * width + np.where(common, targets, OTHER) + 1, return_inverse=True)
        self.sources, self.targets = cells // width, cells % width - 1
        _, self._firsts, self.rows = np.unique(self.sources, return_index=True, return_inverse=True)
        self.totals = np.bincount(self.cells).astype(np.float32)
        self.chances = self.totals / self.leaving(self.totals)

    def leaving(self, counts: Floats) -> Floats:
        """For each cell, return the total of its row: all the steps from the same page."""
        return np.add.reduceat(counts, self._firsts, axis=-1)[..., self.rows]

    def counts(self, members: sparse.csr_array, trails: Ints, cells: Ints) -> Floats:
        """Count the transitions, with a row for each subgroup and a column for each cell."""
        ones = np.ones(len(cells), np.float32)
        by_trail = sparse.csr_array((ones, (trails, cells)), shape=(members.shape[1], len(self.totals)))
        return np.asarray((members @ by_trail).toarray())

    def variation(self, counts: Floats) -> Floats:
        return np.asarray(np.abs(counts - self.leaving(counts) * self.chances).sum(axis=1, dtype=float) / 2)

    def excess(self, counts: Floats, totals: Floats) -> Floats:
        """For each cell, return how many more steps a subgroup took than it would have by the shares in `totals`."""
        return np.asarray(counts - self.leaving(counts) * (totals / np.maximum(self.leaving(totals), 1)))

    def favourite(self, counts: Floats, totals: Floats) -> int:
        return int(np.where(self.targets == OTHER, -np.inf, self.excess(counts, totals)).argmax())

    def move(self, cell: int, counts: Floats, totals: Floats) -> Move | None:
        """Describe a cell, if it is one transition that the subgroup makes more often than the rest."""
        leaving = self.leaving(counts)[cell]
        share = float(counts[cell] / max(leaving, 1))
        share_elsewhere = float((totals[cell] - counts[cell]) / max(self.leaving(totals)[cell] - leaving, 1))
        if self.targets[cell] == OTHER or share <= share_elsewhere:
            return None
        return Move(self._names[self.sources[cell]], self._names[self.targets[cell]], share, share_elsewhere)


def conjunctions(codes: Ints, depth: int) -> dict[Conditions, Ints]:
    """Return the trails of each conjunction that has enough inside and outside it, simple and large ones first."""
    found: dict[Conditions, Ints] = {}
    level: dict[Conditions, Ints] = {(): np.arange(len(codes))}
    for _ in range(depth):
        children = [
            (int(size), parent, feature, value)
            for parent, trails in level.items()
            for feature in range(parent[-1][0] + 1 if parent else 0, codes.shape[1])
            for value, size in enumerate(np.bincount(codes[trails, feature]))
            if MIN_TRAILS <= size <= min(len(trails) - 1, len(codes) - MIN_TRAILS)
        ]
        children.sort(key=lambda child: -child[0])
        level = {
            (*parent, (feature, value)): level[parent][codes[level[parent], feature] == value]
            for _, parent, feature, value in children[: MAX_SUBGROUPS - len(found)]
        }
        found |= level
    return found


def search(
    steps: Histories, names: list[str], features: list[Feature], depth: int, rng: Generator, progress: Progress
) -> dict[Conditions, Subgroup]:
    """Score every conjunction, highest first. `names` are the pages'."""
    moves, codes = Transitions(steps, names), np.column_stack([feature.codes for feature in features])
    present, moves.trails = np.unique(moves.trails, return_inverse=True)
    groups = conjunctions(codes[present], depth)
    if not groups:
        return {}
    sizes = [len(group) for group in groups.values()]
    members = sparse.csr_array(
        (np.ones(sum(sizes), np.float32), np.concatenate(list(groups.values())), np.cumsum([0, *sizes])),
        shape=(len(groups), len(present)),
    )
    counts = moves.counts(members, moves.trails, moves.cells)
    observed = moves.variation(counts)
    lengths = np.log2(np.bincount(moves.trails)).astype(int)
    by_trail, by_step = [observed], [observed]
    for done in range(SHUFFLES):
        progress(f"Ruling out chance, {done} of {SHUFFLES}")
        by_trail.append(moves.variation(moves.counts(members, _shuffle(lengths, rng)[moves.trails], moves.cells)))
        cells = moves.cells[_shuffle(moves.rows[moves.cells], rng)]
        by_step.append(moves.variation(moves.counts(members, moves.trails, cells)))
    scores, ps = zip(*(_permutation_test(np.array(rounds)) for rounds in (by_trail, by_step)), strict=True)
    score, p = np.minimum(*scores).tolist(), np.maximum(*ps).tolist()
    distance = (observed / counts.sum(axis=1)).tolist()
    found, keys, sampled = {}, list(groups), codes[np.unique(steps.trails)]
    # A subgroup and the rest are equally far from the whole. The smaller is the unusual one.
    for at in sorted(range(len(keys)), key=lambda at: (-round(score[at], 2), sizes[at])):
        named = {features[feature].name: features[feature].values[value] for feature, value in keys[at]}
        move = moves.move(moves.favourite(counts[at], moves.totals), counts[at], moves.totals)
        found[keys[at]] = Subgroup(named, int(meeting(keys[at], sampled).sum()), distance[at], score[at], p[at], move)
    return found


def is_redundant(conditions: Conditions, found: dict[Conditions, Subgroup]) -> bool:
    """Whether a conjunction scores no higher than a part of it, so that the other conditions add nothing."""
    return any(found[conditions].score <= found[part].score for part in parts(conditions) if part in found)


def parts(conditions: Conditions) -> list[Conditions]:
    return [part for size in range(1, len(conditions)) for part in itertools.combinations(conditions, size)]


def meeting(conditions: Conditions, codes: Ints) -> Flags:
    found: Flags = np.all([codes[:, feature] == value for feature, value in conditions], axis=0)
    return found


def _shuffle(strata: Ints, rng: Generator) -> Ints:
    """Return a random permutation that keeps everything within its stratum."""
    permutation = np.empty(len(strata), int)
    permutation[np.argsort(strata, kind="stable")] = np.argsort(strata + rng.random(len(strata)))
    return permutation


def _permutation_test(rounds: Floats) -> tuple[Floats, Floats]:
    """Return each subgroup's z-score and family-wise p, from rounds x subgroups. Round 0 is the real data."""
    least_spread = 0.25  # steps; where shuffles change next to nothing, rounding must not look like a finding
    scores = (rounds[0] - rounds[1:].mean(axis=0)) / np.maximum(rounds[1:].std(axis=0), least_spread)
    # The test is exact only if the real round is treated as any other.
    alike = (rounds - rounds.mean(axis=0)) / np.maximum(rounds.std(axis=0), least_spread)
    return scores, (alike.max(axis=1)[:, None] >= alike[0]).mean(axis=0)
