"""Finds the single steps that show memory: where the way in decides the way on."""

from statistics import NormalDist

import numpy as np
from msgspec import Struct

from recommender.analysis.order.grams import RESET, Grams, totals
from recommender.arrays import Floats, Ints

LISTED = 8
_LEAST_STEPS = 20
_LEAST_LEAD = 0.1  # of one share over the other
_CHANCE = 0.01  # that any turn is found where there is none


class Turn(Struct, frozen=True):
    """At `source`, those who came from `earlier` go on to `target` more often than those who came another way."""

    earlier: str
    source: str
    target: str
    count: int
    share: float
    share_elsewhere: float


def turns(grams: Grams) -> list[Turn]:
    """Return the clearest turn at each state that has one. A step back is no turn."""
    if len(grams.history) < 2:
        return []
    size, last = grams.size, grams.history[0].astype(np.int64)
    ways, way = np.unique_inverse(last * size + grams.history[1])
    steps, step = np.unique_inverse(last * size + grams.target)
    triples, triple = np.unique_inverse(way * size + grams.target)
    by_way, arrivals = totals(way, grams.weight), totals(last, grams.weight, size)
    went_back = grams.weight * ((grams.target == grams.history[1]) & (grams.target != RESET))
    back_by_way, back_by_state = totals(way, went_back), totals(last, went_back, size)

    counts, (way, target) = totals(triple, grams.weight), np.divmod(triples, size)
    source, earlier = np.divmod(ways[way], size)
    here, others = by_way[way], arrivals[source] - by_way[way]
    elsewhere = totals(step, grams.weight)[np.searchsorted(steps, source * size + target)] - counts
    errors = _errors(counts, here, elsewhere, others)
    # Where some go back more than others, all their other steps are rarer. So it must hold without steps back too,
    # and without those who came from the target, for whom the step is one.
    returning = np.minimum(np.searchsorted(ways, source * size + target), len(ways) - 1)
    have_returned = ways[returning] == source * size + target
    came, returned = by_way[returning] * have_returned, back_by_way[returning] * have_returned
    going_on = others - came - (back_by_state[source] - back_by_way[way] - returned)
    errors = np.minimum(errors, _errors(counts, here - back_by_way[way], elsewhere - returned, going_on))

    share, share_elsewhere = counts / here, elsewhere / np.maximum(others, 1)
    is_turn = (earlier != RESET) & (source != RESET) & (target != RESET)
    is_turn &= (earlier != source) & (source != target) & (earlier != target)
    is_turn &= (np.minimum(counts, going_on) >= _LEAST_STEPS) & (share - share_elsewhere >= _LEAST_LEAD)
    is_turn &= errors > NormalDist().inv_cdf(1 - _CHANCE / len(triples))
    found: dict[int, Turn] = {}
    for at in sorted(np.flatnonzero(is_turn), key=lambda at: here[at] * (share_elsewhere[at] - share[at])):
        a, b, c = (str(grams.names[states[at]]) for states in (earlier, source, target))
        found.setdefault(source[at], Turn(a, b, c, int(counts[at]), float(share[at]), float(share_elsewhere[at])))
    return list(found.values())[:LISTED]


def _errors(hits: Ints, tries: Ints, other_hits: Ints, other_tries: Ints) -> Floats:
    """Return by how many standard errors the first share exceeds the second."""
    tries, other_tries = np.maximum(tries, 1), np.maximum(other_tries, 1)
    overall = (hits + other_hits) / (tries + other_tries)
    variance = np.maximum(overall * (1 - overall), 1e-9) * (1 / tries + 1 / other_tries)
    return np.asarray((hits / tries - other_hits / other_tries) / np.sqrt(variance))
