"""Describes a chain: its commonest transitions, what follows a history, and how often visitors stay in a state."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from recommender.analysis.order.grams import RESET, Grams, totals
from recommender.arrays import Flags, Ints
from recommender.errors import FootpathError

HEAT_MAP_STATES = 20
BRANCHES = 4
STAYING_STATES = 6
LISTED = 8  # of the commonest steps, and of the turns
_LEAST_TURNS = 20  # steps
_LEAST_LEAD = 0.1  # of one share over the other
_CHANCE = 0.01  # that any turn is found where there is none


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


class Turn(Struct, frozen=True):
    """At `source`, those who came from `earlier` go on to `target` more often than those who came another way."""

    earlier: str
    source: str
    target: str
    count: int
    share: float
    share_elsewhere: float


def common_steps(grams: Grams) -> list[CommonStep]:
    source, target = grams.history[0], grams.target
    arrivals, rows = (
        totals(source, grams.weight, grams.size),
        (source != RESET) & (target != RESET) & (source != target),
    )
    pairs, counts = _summed(source[rows].astype(np.int64) * grams.size + target[rows], grams.weight[rows])
    return [
        CommonStep(str(grams.names[a]), str(grams.names[b]), int(counts[at]), float(counts[at] / arrivals[a]))
        for at in _highest(counts, LISTED)
        for a, b in [divmod(int(pairs[at]), grams.size)]
    ]


def turns(grams: Grams) -> list[Turn]:
    """Find the steps that depend most on the state before, the clearest at each state.

    Going back and staying are no news, and would make every other step look different. So they are left out.
    """
    if len(grams.history) < 2:
        return []
    rows = (grams.history[0] != RESET) & (grams.target != grams.history[0])
    rows &= (grams.target != grams.history[1]) | (grams.target == RESET)
    earlier, source, target, weight = (part[rows] for part in (*grams.history[1::-1], grams.target, grams.weight))
    ways, way = np.unique_inverse(source.astype(np.int64) * grams.size + earlier)
    steps, step_counts = _summed(source.astype(np.int64) * grams.size + target, weight)
    triples, counts = _summed(way * grams.size + target, weight)
    arrivals, way_counts = totals(source, weight, grams.size), totals(way, weight)
    way, target = np.divmod(triples, grams.size)
    source, earlier = np.divmod(ways[way], grams.size)
    here, everywhere = way_counts[way], step_counts[np.searchsorted(steps, source * grams.size + target)]
    # Those who came from the target could only go back to it, so they are no comparison.
    returning = np.minimum(np.searchsorted(ways, source * grams.size + target), len(ways) - 1)
    others = arrivals[source] - here - way_counts[returning] * (ways[returning] == source * grams.size + target)
    tested = np.flatnonzero(
        (np.minimum(counts, others) >= _LEAST_TURNS) & (earlier != RESET) & (target != RESET) & (earlier != source)
    )
    counts, here, others, everywhere = (part[tested] for part in (counts, here, others, everywhere))
    share, elsewhere, overall = counts / here, (everywhere - counts) / others, everywhere / (here + others)
    errors = (share - elsewhere) / np.sqrt(np.maximum(overall * (1 - overall), 1e-9) * (1 / here + 1 / others))
    is_clear = (errors > NormalDist().inv_cdf(1 - _CHANCE / max(len(triples), 1))) & (share - elsewhere >= _LEAST_LEAD)
    found: dict[int, Turn] = {}
    for at in sorted(np.flatnonzero(is_clear), key=lambda at: -counts[at] * (1 - elsewhere[at] / share[at])):
        a, b, c = (str(grams.names[states[tested[at]]]) for states in (earlier, source, target))
        found.setdefault(source[tested[at]], Turn(a, b, c, int(counts[at]), float(share[at]), float(elsewhere[at])))
    return list(found.values())[:LISTED]


def _summed(keys: Ints, weights: Ints) -> tuple[Ints, Ints]:
    distinct, places = np.unique_inverse(keys)
    return distinct, totals(places, weights)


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
