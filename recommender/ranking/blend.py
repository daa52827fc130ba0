"""The trained ranker of one site, as the snapshot holds it."""

import numpy as np
from msgspec import Struct

from recommender.arrays import Vector, total
from recommender.ranking.features import Shortlists
from recommender.ranking.network import Network
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.signal import feature_names
from recommender.ranking.signals import AnySignal


class Training(Struct, frozen=True):
    """The slow part of a fit, which later fits use again while the data is much the same."""

    network: Network | None = None
    trust: float = 0.0  # the network's share of the score; the fallback has the rest
    examples: int = 0
    due: bool = False  # it serves only until there is time for a new one
    # What it was trained on:
    features: list[str] = []
    views: int = 0
    stored: int = 0  # when the last of them arrived
    public: int = 0


class Blend(Struct, frozen=True):
    training: Training
    signals: list[AnySignal]  # none while the network has no trust

    def __post_init__(self) -> None:
        if self.training.network and self.training.features != feature_names(map(type, self.signals)):
            raise ValueError("its network was trained on other signals")


def chances(network: Network, shortlist: Shortlists) -> Vector:
    """For one query, the probability of each unseen page that any signal votes for.

    Those beyond the shortlist come last, in order: on a mostly private site, they may be all that is public.
    """
    pages, features, query_features, others = shortlist
    listed = pages != UNKNOWN
    values = network.chances(features, query_features, listed)[listed]
    tail = values.min(initial=1) / np.arange(2, len(others) + 2)
    return Vector(np.concatenate((pages[listed], others)), np.concatenate((values, tail)))


def mixed(learned: Vector, fallback: Vector, trust: float) -> Vector:
    return total(learned.scaled(trust), fallback.scaled((1 - trust) / (float(fallback.values.sum()) or 1)))
