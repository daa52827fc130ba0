"""The ranking that needs no training: Markov link prediction, with a page's links for what it has not learned yet."""

from collections.abc import Sequence
from itertools import groupby, islice

from recommender.arrays import Vector, total
from recommender.models import markov


def recent(trail: Sequence[int | str]) -> list[int | None]:
    """The last few pages of a trail, reloads collapsed. None stands for a page that is given as its URL."""
    steps = [page for page, _ in islice(groupby(reversed(trail)), markov.HISTORY)]
    return [page if isinstance(page, int) else None for page in reversed(steps)]


def scores(traversals: markov.Counts, last: Sequence[int | None], links: Vector) -> Vector:
    """Score the pages that may follow the `last` ones, which are as `recent` gives them. Nothing is filtered."""
    unseen = 1 if last[-1] is None else markov.unseen_share(traversals, last[-1])
    return total(markov.predict(traversals, last), links.scaled(unseen))
