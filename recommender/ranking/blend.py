"""The trained ranker of one site, as the snapshot holds it."""

import numpy as np
from msgspec import Struct

from recommender.models.sparse import Ints, Vector, total
from recommender.ranking.features import shortlists
from recommender.ranking.network import Network
from recommender.ranking.questions import UNKNOWN, Questions
from recommender.ranking.signals import AnySignal


class Training(Struct, frozen=True):
    """The slow part of a fit, which later fits use again while the data is much the same."""

    network: Network | None = None
    trust: float = 0.0  # the network's share of the score; the fallback has the rest
    lessons: int = 0
    # What it was trained on:
    views: int = 0
    stored: int = 0  # when the last of them arrived
    public: int = 0


class Blend(Struct, frozen=True):
    training: Training
    signals: list[AnySignal]  # none while the network has no trust

    def chances(self, question: Questions) -> Vector:
        """For one question, the unseen pages that any signal votes for."""
        assert self.training.network is not None
        pages, features, setting, others = shortlists(self.signals, question)
        listed = pages != UNKNOWN
        return with_others(
            Vector(pages[listed], self.training.network.chances(features, setting, listed)[listed]), others
        )


def with_others(shortlist: Vector, others: Ints) -> Vector:
    """Put the others below the shortlist, in order: on a mostly private site, they may be all that is public."""
    tail = shortlist.values.min(initial=1) / np.arange(2, len(others) + 2)
    return Vector(np.concatenate((shortlist.pages, others)), np.concatenate((shortlist.values, tail)))


def mixed(chances: Vector, fallback: Vector, trust: float) -> Vector:
    return total(chances.scaled(trust), fallback.scaled((1 - trust) / (float(fallback.values.sum()) or 1)))
