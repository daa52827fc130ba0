"""The ranking that needs no training: Markov link prediction, with a page's links for what it has not learned yet."""

from collections.abc import Sequence

from recommender.arrays import Vector, total
from recommender.models import markov


def scores(traversals: markov.Counts, recent: Sequence[int | None], links: Vector) -> Vector:
    """`recent` ends with the current page, and None is an unknown page. Nothing is filtered."""
    current = recent[-1]
    doubt = 1 if current is None else markov.doubt(traversals, current)
    return total(markov.predict(traversals, recent), links.scaled(doubt))
