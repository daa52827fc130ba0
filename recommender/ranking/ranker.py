"""The ranker of one site, as the snapshot holds it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Floats, Ints, Vector
from recommender.ranking.features import Shortlists, layout, shortlists
from recommender.ranking.network import Network, softmax
from recommender.ranking.objectives import OBJECTIVES, Objective
from recommender.ranking.queries import UNKNOWN, Queries, Query
from recommender.ranking.results import Results
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.signals import AnySignal

MAJOR_SHARE = 0.25  # of what the strongest signal adds to a score


class Scorer(Struct, frozen=True):
    """The shipped network of an objective, plus `mixing_weight` times a correction from the site's own visits."""

    network: Network
    features: list[str]  # it can score no others
    mixing_weight: float = 0.0
    examples: int = 0


class Training(Struct, frozen=True):
    """The trained networks. Training is slow, so later fits reuse them while the data is much the same."""

    scorers: dict[str, Scorer]  # by objective
    due: bool = False  # it serves only until there is time for a new one
    # What it was trained on:
    views: int = 0
    stored: int = 0  # when the last of them arrived
    public: int = 0

    def suits_the_signals(self) -> bool:
        features = {name: scorer.features for name, scorer in self.scorers.items()}
        return features == {objective.name: feature_names(objective) for objective in OBJECTIVES}


def feature_names(objective: Objective) -> list[str]:
    names = layout(objective.signals)
    return names.page_features + names.query_features


class Ranker(Struct, frozen=True, dict=True):
    training: Training
    signals: list[AnySignal]
    results: Results

    def __post_init__(self) -> None:
        if not self.training.suits_the_signals():
            raise ValueError("its networks were trained on other signals")

    def signal[S: Signal](self, kind: type[S]) -> S:
        return cast("S", self._by_kind[kind])

    @cached_property
    def _by_kind(self) -> dict[type[Signal], Signal]:
        return {type(signal): signal for signal in self.signals}

    def rank(self, objective: Objective, query: Query, eligible: Flags | None = None) -> "Ranking":
        signals, queries = [self.signal(kind) for kind in objective.signals], Queries([query])
        network = self.training.scorers[objective.name].network
        return Ranking(signals, network, queries, shortlists(signals, queries, objective.shortlist, eligible))


class Ranking:
    """The scored candidates of one query."""

    def __init__(self, signals: list[Signal], network: Network, queries: Queries, shortlist: Shortlists) -> None:
        self._signals, self._network, self.queries, self._shortlist = signals, network, queries, shortlist
        self._layout = layout(tuple(map(type, signals)))
        count = int((shortlist.pages != UNKNOWN).sum())
        self._pages: Ints = shortlist.pages[0, :count]
        self._features: Floats = shortlist.features[:, :count]
        self._scores = network.scores(self._features, shortlist.query_features)[0]

    def chances(self) -> Vector:
        """The probability of each candidate. Those beyond the shortlist come last, in the order of their votes."""
        values, others = softmax(self._scores), self._shortlist.others
        tail = values.min(initial=1) / np.arange(2, len(others) + 2)
        return Vector(np.concatenate((self._pages, others)), np.concatenate((values, tail)))

    def best_first(self) -> Ints:
        return np.concatenate((self._pages[(-self._scores).argsort(kind="stable")], self._shortlist.others))

    def reasons(self, pages: Sequence[int]) -> Iterator[Iterator[Reason]]:
        """Yield the reasons for each page, from the signals without which it would score lower.

        The signals with a major share of the score come first, in the order of `signals/__init__.py`.
        """
        is_listed = np.array(pages)[:, None] == self._pages
        places = is_listed.argmax(axis=1)
        # The features of a page with no votes.
        least = self._features[0].min(axis=0)
        least[: 2 * len(self._layout.vote_weights)] = 0
        variants = np.where(self._layout.is_owner, least, self._features[0, places, None])
        scores = self._network.scores(variants.reshape(1, -1, len(least)), self._shortlist.query_features)
        # Beyond the shortlist there are only votes, so any signal may give a reason.
        loss = np.where(is_listed.any(axis=1)[:, None], self._scores[places, None] - scores.reshape(len(pages), -1), 1)
        for page, losses in zip(pages, loss.tolist(), strict=True):
            major = MAJOR_SHARE * max(losses)
            order = sorted((-min(loss, major), at) for at, loss in enumerate(losses) if loss > 0)
            yield self._reasons_for(page, [self._signals[at] for _, at in order])

    def _reasons_for(self, page: int, signals: list[Signal]) -> Iterator[Reason]:
        return filter(None, (signal.reason(self.queries, page) for signal in signals))
