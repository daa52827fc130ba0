"""The pages that are likely enough to come next to be fetched ahead, or to have their links marked."""

from itertools import islice
from typing import Self

import numpy as np
from msgspec import Struct

from recommender.arrays import Flags, Rows, highest
from recommender.content.model import Change
from recommender.models.markov import SEVERAL, SMOOTHING
from recommender.sections.base import Evidence
from recommender.sections.context import Context
from recommender.sections.visit import Visit

ROW_LIMIT = 8
MAX_PREFETCHES = 2
MAX_MARKS = 3
MARK_THRESHOLD = 0.1


class Odds(Struct, frozen=True):
    """The probability that each page is opened next. The ranker's scores are not calibrated, so it is counted."""

    rows: Rows  # of public pages, likeliest first
    cacheable: Flags

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        pages, traversals, catalog = evidence.models.pages, evidence.models.traversals, evidence.catalog
        source, target, count = traversals.rows.gather(np.arange(len(pages.urls)))
        sure = pages.public[target] & (count >= SEVERAL)
        source, target, count = source[sure], target[sure], count[sure]
        # Without those who went no further, the odds would be far too high.
        chance = count / (traversals.totals + evidence.trails.exits() + SMOOTHING)[source]
        kept = highest(source, chance, ROW_LIMIT)
        cacheable = np.fromiter((url in catalog and catalog[url].cacheable for url in pages.urls), bool)
        return cls(Rows.of(len(pages.urls), source[kept], target[kept], chance[kept]), cacheable)

    def update(self, change: Change) -> None:
        change.draft.put(self.cacheable, list(change.changed), [page.cacheable for page in change.changed.values()])

    def to_prefetch(self, context: Context, url: str) -> list[str]:
        settings, pages = context.settings, context.pages
        if settings.prefetch == "off":
            return []
        likely = self._likely(context.numbers.get(url), settings.prefetch_threshold)
        allowed = (
            page for page in likely if pages.public[page] and (settings.prefetch == "public" or self.cacheable[page])
        )
        # A hash route is no request.
        return [context.address(page) for page in allowed if "#" not in pages.urls[page]][:MAX_PREFETCHES]

    def to_mark(self, context: Context, visit: Visit) -> list[str]:
        likely, linked = visit.unseen(self._likely(visit.current, MARK_THRESHOLD)), visit.links.pages
        # The crawler does not see links that scripts draw, so where it saw none the browser decides.
        marked = (page for page in likely if page in linked or not len(linked))
        return list(map(context.address, islice(filter(context.admits, marked), MAX_MARKS)))

    def _likely(self, current: int | None, least: float) -> list[int]:
        odds = {} if current is None else self.rows.row(current).as_dict()
        least = float(np.float32(least))  # as the odds are rounded
        return [page for page, chance in odds.items() if chance >= least]
