"""Link prediction with history and look-ahead, after Zhu, Hong and Hughes (2002)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from recommender.arrays import NOTHING, Flags, Floats, Ints, Rows, Vector, highest, summed, total

HISTORY = 3  # pages looked back, the current one included
HISTORY_DECAY = 0.25
STEPS = 3  # steps looked ahead
STEP_DECAY = 0.6
SMOOTHING = 2.0  # the weight, in visitors, that each row of Q holds back for what has not been seen yet
ROW_LIMIT = 64
BEAM = 10  # the likeliest pages from which a walk goes on

SEVERAL = 2.0  # a count that no single visitor can reach
REPEAT_BONUS = 0.5  # the most that repeating a move adds to one visitor's weight of 1
VISITOR_LIMIT = 4.0  # the most that one visitor adds to a whole row
_MOVES_AT_ONCE = 300_000


class Moves(NamedTuple):
    """Observed transitions from one page to another."""

    visitor: Ints
    source: Ints
    target: Ints
    weight: Floats


class Counts(Struct, frozen=True):
    """How many visitors got from each page to each other. No single visitor makes an entry reach 2."""

    rows: Rows
    totals: Floats  # of each row before it was pruned


def capped(moves: Moves, size: int) -> tuple[Ints, Ints, Floats]:
    """Count moves: the distinct sources and targets, in order, with a cap on what one visitor can add.

    `size` is above every target. A source may be any context that has a number.
    """
    # Counting takes many times the memory of the moves, so a large log is counted some visitors at a time.
    parts = len(moves.source) // _MOVES_AT_ONCE + 1
    part_of = (moves.visitor % parts).astype(np.int16)
    chosen = (np.flatnonzero(part_of == part) for part in range(parts))
    everyone = total(*(_capped(Moves._make(column[own] for column in moves), size) for own in chosen))
    return everyone.pages // size, everyone.pages % size, everyone.values


def _capped(moves: Moves, size: int) -> Vector:
    height = int(moves.source.max(initial=0)) + 1
    departures, departure = np.unique(moves.visitor.astype(np.int64) * height + moves.source, return_inverse=True)
    pairs, pair = np.unique(departure * size + moves.target, return_inverse=True)
    departure, target = np.divmod(pairs, size)
    # Both caps follow the visitor's own weight, or a light visitor could regain it by repeating.
    once, heaviest = np.zeros(len(pairs)), np.zeros(len(departures))
    np.maximum.at(once, pair, moves.weight.astype(float, copy=False))
    np.maximum.at(heaviest, departure, once)
    weight = once * (1 + REPEAT_BONUS * (1 - once / np.bincount(pair, moves.weight)))
    limit = VISITOR_LIMIT * heaviest
    weight *= (limit / np.maximum(np.bincount(departure, weight), limit))[departure]
    return summed(departures[departure] % height * size + target, weight)


def count(moves: Moves, public: Flags) -> Counts:
    size = len(public)
    source, target, weight = capped(moves, size)
    # Pruned apart, so that busy private pages cannot crowd out all that may be suggested.
    kept = highest(source * 2 + public[target], weight, ROW_LIMIT)
    return Counts(
        Rows.of(size, source[kept], target[kept], weight[kept]), np.bincount(source, weight, size).astype(np.float32)
    )


def predict(traversals: Counts, recent: Sequence[int | None]) -> Vector:
    """Score `Σ_i Σ_j a(i,j)·L(i)·Q^(i+j-1)`. `recent` ends with the current page; None is an unknown page.

    The weights are a product, `HISTORY_DECAY^(i-1)·STEP_DECAY^(j-1)`, so one walk serves for every i.
    """
    here = NOTHING
    for page in recent[-HISTORY:]:
        here = _step(traversals, here).scaled(HISTORY_DECAY)
        if page is not None:
            here = total(here, Vector(np.array([page], np.int32), np.ones(1)))
    ahead = [_step(traversals, here)]
    for _ in range(STEPS - 1):
        ahead.append(_step(traversals, ahead[-1]).scaled(STEP_DECAY))
    return total(*ahead)


def _step(traversals: Counts, here: Vector) -> Vector:
    pages, chances = here
    if not len(pages):
        return NOTHING
    if len(pages) > BEAM:
        likeliest = chances.argpartition(-BEAM)[-BEAM:]
        pages, chances = pages[likeliest], chances[likeliest]
    owners, targets, counts = traversals.rows.gather(pages)
    return summed(targets, counts * (chances / (traversals.totals[pages] + SMOOTHING))[owners])
