"""Describes a chain: its commonest transitions, what follows a history, staying in a state, and turns."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from recommender.analysis.order.grams import RESET, Grams, totals
from recommender.arrays import Flags, Floats, Ints
from recommender.errors import FootpathError

HEAT_MAP_STATES = 20
BRANCHES = 4
STAYING_STATES = 6
COMMON_STEPS = 8
TURNS = 8
_LEAST_STEPS = 20
_LEAST_LEAD = 0.1  # of one share over the other
_FALSE_ALARM = 0.01  # the chance that any turn is found where there is none


class HeatMap(Struct, frozen=True):
    """First-order transitions among the commonest states. A state of None is RESET: a trail's start or end."""

    states: list[str | None]
    shares: list[list[float]]  # of all transitions; a row is where they come from


class Continuation(Struct, frozen=True):
    state: str | None
    count: int
    probability: float
    then: "list[Continuation]"


class TransitionGraph(Struct, frozen=True):
    history: list[str]  # oldest first
    count: int
    branches: list[Continuation]


class Staying(Struct, frozen=True):
    """How often visitors stayed or switched after 1, 2, … steps in a row in one state. A trail's end is neither."""

    state: str | None  # None is all states together
    stay: list[int]
    switch: list[int]


class CommonStep(Struct, frozen=True):
    source: str
    target: str
    count: int
    share: float  # of the arrivals at the source


def common_steps(grams: Grams) -> list[CommonStep]:
    source, target = grams.history[0], grams.target
    arrivals, rows = (
        totals(source, grams.weight, grams.size),
        (source != RESET) & (target != RESET) & (source != target),
    )
    pairs, pair = np.unique_inverse(source[rows].astype(np.int64) * grams.size + target[rows])
    counts = totals(pair, grams.weight[rows])
    return [
        CommonStep(str(grams.names[a]), str(grams.names[b]), int(counts[at]), float(counts[at] / arrivals[a]))
        for at in _highest(counts, COMMON_STEPS)
        for a, b in [divmod(int(pairs[at]), grams.size)]
    ]


def heat_map(grams: Grams) -> HeatMap:
    shown = [*_commonest(grams, HEAT_MAP_STATES), RESET]
    side = len(shown) + 1
    place = np.full(grams.size, len(shown))
    place[shown] = np.arange(len(shown))
    counts = totals(place[grams.history[0]] * side + place[grams.target], grams.weight, side * side)
    shares = counts.reshape(side, side)[:-1, :-1] / counts.sum()
    return HeatMap([grams.names[state] for state in shown], shares.tolist())


def usual_history(grams: Grams, length: int) -> list[str]:
    """Build a common history: the commonest state, the state that most often comes before it, and so on."""
    history: list[str] = []
    rows = np.ones(len(grams.target), bool)
    for earlier in grams.history[:length]:
        rows &= earlier != RESET
        if not rows.any():
            break
        state = int(totals(earlier[rows], grams.weight[rows]).argmax())
        rows &= earlier == state
        history.insert(0, str(grams.names[state]))
    return history


def graph(grams: Grams, history: Sequence[str]) -> TransitionGraph:
    """Return the likeliest states after `history`, and the likeliest after each of those."""
    states = [grams.names.index(name) for name in history]

    def branches(before: list[int], deeper: bool) -> list[Continuation]:
        rows = _after(grams, before)
        counts = totals(grams.target[rows], grams.weight[rows])
        return [
            Continuation(
                grams.names[state],
                int(counts[state]),
                float(counts[state] / counts.sum()),
                branches([*before, state], False) if deeper and state != RESET else [],
            )
            for state in _highest(counts, BRANCHES)
        ]

    count = int(grams.weight[_after(grams, states)].sum())
    if not count:
        raise FootpathError("No trail takes the steps of --history in that order. Try a shorter one.")
    return TransitionGraph(list(history), count, branches(states, True))


def staying(grams: Grams) -> list[Staying]:
    last = grams.history[0]
    stays, in_a_row = grams.target == last, (last != RESET) & (grams.target != RESET)
    counts = []
    for earlier in grams.history:
        in_a_row &= earlier == last
        counts.append(
            [totals(last[rows], grams.weight[rows], grams.size) for rows in (in_a_row & stays, in_a_row & ~stays)]
        )
    stay, switch = np.array(counts).transpose(1, 2, 0)
    return [Staying(None, stay.sum(axis=0).tolist(), switch.sum(axis=0).tolist())] + [
        Staying(grams.names[state], stay[state].tolist(), switch[state].tolist())
        for state in _commonest(grams, STAYING_STATES)
    ]


def _after(grams: Grams, states: list[int]) -> Flags:
    rows = np.ones(len(grams.target), bool) if states else grams.target != RESET
    for earlier, state in zip(grams.history, reversed(states), strict=False):
        rows &= earlier == state
    return rows


def _commonest(grams: Grams, most: int) -> list[int]:
    counts = totals(grams.target, grams.weight)
    counts[RESET] = 0
    return _highest(counts, most)


def _highest(counts: Ints, most: int) -> list[int]:
    return [state for state in np.argsort(-counts, kind="stable")[:most].tolist() if counts[state]]


class Turn(Struct, frozen=True):
    """At `source`, those who came from `earlier` go on to `target` more often than those who came another way."""

    earlier: str
    source: str
    target: str
    count: int
    share: float
    share_elsewhere: float


def turns(grams: Grams) -> list[Turn]:
    """Return the clearest second-order dependence at each state that has one. A step back is no turn."""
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
    z_scores = _z_scores(counts, here, elsewhere, others)
    # Where some go back more than others, all their other steps are rarer. So it must hold without steps back too,
    # and without those who came from the target, for whom the step is one.
    returning = np.minimum(np.searchsorted(ways, source * size + target), len(ways) - 1)
    have_returned = ways[returning] == source * size + target
    from_target, returned = by_way[returning] * have_returned, back_by_way[returning] * have_returned
    going_on = others - from_target - (back_by_state[source] - back_by_way[way] - returned)
    z_scores = np.minimum(z_scores, _z_scores(counts, here - back_by_way[way], elsewhere - returned, going_on))

    share, share_elsewhere = counts / here, elsewhere / np.maximum(others, 1)
    is_turn = (earlier != RESET) & (source != RESET) & (target != RESET)
    is_turn &= (earlier != source) & (source != target) & (earlier != target)
    is_turn &= (np.minimum(counts, going_on) >= _LEAST_STEPS) & (share - share_elsewhere >= _LEAST_LEAD)
    is_turn &= z_scores > NormalDist().inv_cdf(1 - _FALSE_ALARM / len(triples))
    found: dict[int, Turn] = {}
    for at in sorted(np.flatnonzero(is_turn), key=lambda at: here[at] * (share_elsewhere[at] - share[at])):
        a, b, c = (str(grams.names[states[at]]) for states in (earlier, source, target))
        found.setdefault(source[at], Turn(a, b, c, int(counts[at]), float(share[at]), float(share_elsewhere[at])))
    return list(found.values())[:TURNS]


def _z_scores(hits: Ints, tries: Ints, other_hits: Ints, other_tries: Ints) -> Floats:
    """Return by how many standard errors the first share exceeds the second."""
    tries, other_tries = np.maximum(tries, 1), np.maximum(other_tries, 1)
    overall = (hits + other_hits) / (tries + other_tries)
    variance = np.maximum(overall * (1 - overall), 1e-9) * (1 / tries + 1 / other_tries)
    return np.asarray((hits / tries - other_hits / other_tries) / np.sqrt(variance))
