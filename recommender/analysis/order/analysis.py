"""Fits a Markov chain of each order up to a limit, and chooses among them."""

import difflib
import math
import statistics
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np
from msgspec import Struct

from recommender.analysis.formats import counted
from recommender.analysis.order import criteria, structure
from recommender.analysis.order.grams import Grams
from recommender.analysis.source import Progress, TrailSet
from recommender.errors import FootpathError

MAX_ORDER = 20
MAX_FOLDS = 100
MIN_STEPS = 10  # for any figures
FEW_STEPS = 300  # for a verdict


class Fit(Struct, frozen=True):
    order: int
    log_likelihood: float
    log_evidence: float
    aic: float
    bic: float
    parameters: float  # not an integer, because few readers of JSON take one of 30 digits
    posterior: float
    posterior_exponential: float  # with a prior that falls with the number of parameters
    mean_rank: float | None  # None without cross-validation
    top_5: float | None


class Ratio(Struct, frozen=True):
    """A likelihood ratio test. A small `p_value` favours the higher order."""

    lower: int
    higher: int
    statistic: float
    degrees_of_freedom: float
    p_value: float


class Best(Struct, frozen=True):
    aic: int
    bic: int
    bayes: int
    bayes_exponential: int
    cross_validation: int | None

    def votes(self) -> list[int]:
        return [vote for vote in (self.aic, self.bic, self.bayes, self.cross_validation) if vote is not None]


class Memory(Struct, frozen=True):
    """The result of `analyze_order`: each order's scores, and the order chosen."""

    trails: int
    steps: int
    states: int  # without RESET
    unit: str
    orders: list[Fit]
    best: Best
    order: int  # that most of `best.votes()` are for; the lowest in a tie
    # `at_least`: the next order was not tried, or has more parameters than there are transitions.
    support: Literal["enough", "at_least", "too_little_data"]
    folds: int
    likelihood_ratios: list[Ratio]
    heat_map: structure.HeatMap
    graph: structure.TransitionGraph
    staying: list[structure.Staying]
    common_steps: list[structure.CommonStep]
    turns: list[structure.Turn]
    topics: "Memory | None" = None  # the same trails by topic, where the command looked at both


def analyze_order(
    trails: TrailSet,
    max_order: int = 5,
    *,
    folds: int = 10,
    history: Sequence[str] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Memory:
    """Find how many past steps the next one depends on, from 0 to `max_order`.

    `folds=0` skips cross-validation. `history` names the states, oldest first, that the transition graph starts from;
    by default it is a common one that suits the order found. Raises FootpathError when there is nothing to compare.
    """
    _check(trails, max_order, folds, history)
    progress = progress or (lambda _: None)
    folds = min(folds, len(trails)) if len(trails) > 1 else 0
    progress("Counting the steps")
    fold_of_trail = criteria.folds_of(trails.lengths, folds, seed) if folds else np.zeros(len(trails), np.uint8)
    grams = Grams.of(trails, max_order, fold_of_trail)
    likelihoods, evidences, ranks = [], [], []
    for order, chain in enumerate(grams.chains()):
        progress(f"Looking back {counted(order, 'step')}, of up to {max_order}")
        likelihoods.append(criteria.log_likelihood(chain))
        evidences.append(criteria.log_evidence(chain, grams.size))
        if folds:
            ranks.append(criteria.ranks(grams, chain))

    orders, transitions = range(max_order + 1), len(trails.states) + len(trails)
    parameters: list[int] = [grams.size**order * (grams.size - 1) for order in range(max_order + 2)]
    posterior = criteria.softmax(evidences)
    exponential = criteria.softmax([evidences[order] - parameters[order] for order in orders])

    def penalised(order: int, penalty: float) -> float:
        return 2 * (likelihoods[-1] - likelihoods[order]) - penalty * (parameters[max_order] - parameters[order])

    def lowest(penalty: float) -> int:
        # Not from `penalised`: beside the highest order's parameters, a float cannot tell the low orders apart.
        return min(orders, key=lambda order: penalty * parameters[order] - 2 * likelihoods[order])

    def ratio(lower: int, higher: int) -> Ratio:
        statistic = max(2 * (likelihoods[higher] - likelihoods[lower]), 0.0)
        freedom = float(parameters[higher] - parameters[lower])
        return Ratio(lower, higher, statistic, freedom, criteria.p_value(statistic, freedom))

    fits = [
        Fit(
            order,
            likelihoods[order],
            evidences[order],
            penalised(order, 2.0),
            penalised(order, math.log(transitions)),
            float(parameters[order]),
            posterior[order],
            exponential[order],
            *(ranks[order] if ranks else (None, None)),
        )
        for order in orders
    ]
    best = Best(
        lowest(2.0),
        lowest(math.log(transitions)),
        posterior.index(max(posterior)),
        exponential.index(max(exponential)),
        min(orders, key=lambda order: ranks[order][0]) if ranks else None,
    )
    chosen = min(statistics.multimode(best.votes()))
    undersampled = parameters[chosen + 1] > transitions
    too_little = len(trails.states) < FEW_STEPS or (undersampled and chosen == 0)
    if history is None:
        history = structure.usual_history(grams, min(max(chosen - 1, 1), max_order - 1))
    return Memory(
        trails=len(trails),
        steps=len(trails.states),
        states=len(trails.names),
        unit=trails.unit,
        orders=fits,
        best=best,
        order=chosen,
        support="too_little_data" if too_little else "at_least" if undersampled or chosen == max_order else "enough",
        folds=folds,
        likelihood_ratios=[ratio(*pair) for pair in combinations(orders, 2)],
        heat_map=structure.heat_map(grams),
        graph=structure.graph(grams, history),
        staying=structure.staying(grams),
        common_steps=structure.common_steps(grams),
        turns=structure.turns(grams),
    )


def _check(trails: TrailSet, max_order: int, folds: int, history: Sequence[str] | None) -> None:
    if not 1 <= max_order <= MAX_ORDER:
        raise FootpathError(f"Give a --max-order from 1 to {MAX_ORDER}.")
    if folds == 1 or not 0 <= folds <= MAX_FOLDS:
        raise FootpathError(f"Give --folds from 2 to {MAX_FOLDS}, or 0 to skip cross-validation.")
    if history and len(history) >= max_order:
        raise FootpathError(f"That --history needs a --max-order of {len(history) + 1} or more.")
    if len(trails.states) < MIN_STEPS or len(trails.names) < 2 or len(trails.states) == len(trails):
        raise FootpathError(
            f"There is too little data: {counted(len(trails), 'trail')} with {counted(len(trails.states), 'step')} "
            f"over {counted(len(trails.names), trails.unit)}. It takes {MIN_STEPS} steps, two {trails.unit}s and a "
            "trail of two steps. Collect more, or check --min-length and the file's separators."
        )
    for name in history or ():
        if name not in trails.names:
            close = difflib.get_close_matches(name, trails.names, n=1, cutoff=0)
            raise FootpathError(f"No trail holds {name!r}. Give --history a name such as {close[0]!r}.")
