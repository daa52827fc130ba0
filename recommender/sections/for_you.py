"""The `for-you` section: the ranker's list for all that a remembered visitor has read."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np

from recommender.arrays import NOTHING, Vector
from recommender.content.model import PageKind
from recommender.models.patterns import GROUPS
from recommender.ranking.objectives import LISTS, history_query
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.signals.like_minded import LikeMinded
from recommender.sections.base import Section
from recommender.sections.cards import explained
from recommender.sections.choices import Choice
from recommender.sections.context import Context
from recommender.sections.visit import Visit

SPARE_LISTS = 3


class ForYou(Section, frozen=True):
    ID: ClassVar = "for-you"
    LABELS: ClassVar = {
        "for-you": "For you",
        "reason_enjoyed": "Enjoyed by visitors like you",
        "reason_predicted": "Based on visitors like you",
        "reason_like_read": "Because you read {title}",
        "reason_together": "Read by others who read {title}",
        "reason_interesting": "Read with interest on this site",
    }

    def choose(self, context: Context, visit: Visit) -> Iterator[Choice]:
        if visit.visitor is None:
            return
        readers = context.models.readers
        row = readers.row_of(visit.visitor)
        stored = NOTHING if row is None else readers.seen.row(row)
        if row is not None and (context.models.content.kinds[stored.pages] == PageKind.CONTENT).any():
            # One ranking serves until the next snapshot, while `next` follows each step.
            key, group = (self.ID, row, visit.language, visit.version, visit.rules.key), int(readers.groups[row])
            is_personal, choices = context.cached(key, lambda: _ranked(context, visit, stored, group), one_of_many=True)
        else:
            latest = np.array([page for page in dict.fromkeys(visit.steps[::-1]) if isinstance(page, int)], int)
            unrated = Vector(latest, np.full(len(latest), np.nan))
            is_personal, choices = _ranked(context, visit, unrated, GROUPS.index("none"))
        # At most half of the list repeats `next`, and none of it for a visitor who has read nothing yet.
        repeats = [choice for choice in choices if choice.page in visit.offered["next"]]
        del repeats[: (context.settings.suggestions + 1) // 2 if is_personal else 0]
        yield from visit.fresh(choice for choice in choices if choice not in repeats)


def _ranked(context: Context, visit: Visit, seen: Vector, group: int) -> tuple[bool, list[Choice]]:
    """Return whether the visitor has read any content, and enough pages for a list after some have been opened."""
    content, ranker = context.models.content, context.models.ranker
    query, is_read = history_query(seen, group, content), np.zeros(len(content.twins), bool)
    is_read[content.twins[seen.pages]] = True
    ranking = ranker.rank(LISTS, query, eligible := visit.eligible() & ~is_read[content.twins])
    pages = ranking.best_first()
    eligible[ranker.signal(LikeMinded).disliked(ranking.queries)] = False
    pages = pages[eligible[pages]]
    pages = ranker.results.beliefs(UNKNOWN, pages, NOTHING.pages).reordered(pages)
    choices = explained(context, visit, ranking, pages, "reason_like_visit" if query.pages else "reason_popular")
    return bool(query.pages), list(islice(visit.filled(choices, eligible), SPARE_LISTS * context.settings.suggestions))
