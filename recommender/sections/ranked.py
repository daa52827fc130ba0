"""From the ranker's candidates to a list: no two alike, and a reason for each."""

from collections.abc import Iterable, Iterator
from itertools import batched

from recommender.arrays import Ints
from recommender.ranking.ranker import Ranking
from recommender.ranking.signal import Reason
from recommender.sections.base import Choice
from recommender.sections.context import Context, Visit

# What is said in place of a reason that would name a page which may not be named.
_UNNAMED = {"reason_like_read": "reason_like_visit", "reason_together": "reason_same_readers"}


def explained(context: Context, visit: Visit, ranking: Ranking, pages: Ints, otherwise: str) -> Iterator[Choice]:
    """Give those of `pages` that add something, each with the first of its reasons that may be told, or `otherwise`."""
    fresh = visit.fresh(Choice(page, otherwise) for page in pages.tolist())
    for choices in batched(fresh, context.settings.suggestions):
        for choice, reasons in zip(choices, ranking.reasons([choice.page for choice in choices]), strict=True):
            yield next(_tellable(context, visit, choice.page, reasons), choice)


def _tellable(context: Context, visit: Visit, page: int, reasons: Iterable[Reason]) -> Iterator[Choice]:
    for label, named in reasons:
        # Only a visitor who has asked to be remembered is told what they have read.
        if named is None or (visit.visitor is not None and named in context.pages.titles):
            yield Choice(page, label, named)
        elif label in _UNNAMED:
            yield Choice(page, _UNNAMED[label])
