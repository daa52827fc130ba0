"""Site-wide popularity: the pages with most readers, those read longest, and those rising this week."""

import time
from typing import ClassVar, Self

import numpy as np

from recommender.arrays import Flags, Floats, Ints, Rows
from recommender.content.model import Change, PageKind
from recommender.models.popularity import most_visited
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import Queries
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.tables import Lookup, Votes, pruned
from recommender.view import DAY_US

PROPOSED = 48
WEEK = 7 * DAY_US
RISING, RISING_READERS = 2.0, 5  # the least growth of a page's share, and the least readers this week, to be called so
HOLDING = 1.1  # the least stay beside the usual one, to be called interesting
PSEUDO_COUNT = 5  # readers, at the usual rate
SITE_PSEUDO_COUNT = 200  # readers, so that a site's first few give no page a large share
_LOOKUP = Lookup((0, 1), (1, 1))


class Readership(Signal, frozen=True):
    """Readers are counted twice: all of them, and those who came onward from other content.

    The second count serves a visitor who is reading, since a page may be popular only because the home page lists it.
    """

    VOTES: ClassVar = {"most read": 0.3, "rising": 0.1}
    PAGE_FEATURES: ClassVar = ("readers", "share of readers", "growth", "stay")
    QUERY_FEATURES: ClassVar = ("readers", "led by the layout")

    proposed: Rows  # a row for each of VOTES, for each count
    facts: Floats  # counts x pages x PAGE_FEATURES, with a last page for UNKNOWN
    totals: Floats  # counts x QUERY_FEATURES
    is_content: Flags
    # The pages of which a reason is true:
    popular: Ints
    rising: Ints
    holding: Ints
    newest: int  # the time of the last view

    @classmethod
    def fit(cls, past: Past) -> Self:
        counts = everyone, _ = _Count(past, past.worth), _Count(past, past.worth * past.is_onward)
        timed = past.steps.weight * past.wanted[past.steps.page] * ~np.isnan(past.steps.interest)
        opened, stayed = past.audience(timed), past.audience(timed * past.steps.stay)
        usual = (stayed.sum() + 1) / (opened.sum() + 1)
        stay = (stayed + PSEUDO_COUNT * usual) / (opened + PSEUDO_COUNT) / usual
        popular = most_visited(everyone.readers[:-1], past.wanted & (past.content.expires > time.time()))
        rising = np.flatnonzero((everyone.growth >= RISING) & (everyone.lately >= RISING_READERS))
        votes = np.zeros((2 * len(counts), past.size + 1))
        for row, count in enumerate(counts):
            votes[2 * row, popular], votes[2 * row + 1, rising] = count.share[popular], count.gain[rising]
        is_led = past.is_linked | (np.diff(past.menu_clicks, prepend=0) > 0)
        led = is_led[past.targets].sum() / (len(past.targets) + 1)
        return cls(
            pruned(len(votes), *(entries := (votes > 0).nonzero()), votes[entries], PROPOSED),
            np.array([np.column_stack((*count.facts, np.log(stay))) for count in counts], np.float16),
            np.array([(np.log1p(count.readers.sum()), led) for count in counts]),
            np.append(past.content.kinds == PageKind.CONTENT, False),
            popular,
            rising,
            popular[stay[popular] >= HOLDING],
            int(past.steps.time.max(initial=0)),
        )

    def updated(self, change: Change) -> Self:
        change.draft.put(
            self.is_content, pages := list(change.changed), change.content.kinds[pages] == PageKind.CONTENT
        )
        return self

    def forget(self, trace: Trace) -> None:
        trace.out_of_pages(*self.facts)

    def votes(self, queries: Queries) -> list[Votes]:
        return [_LOOKUP.votes(self.proposed, 2 * queries.memo(self._count)[:, None] + [0, 1])]

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        return [self.facts[queries.memo(self._count)[:, None], pages]]

    def query_features(self, queries: Queries) -> list[Floats]:
        return [self.totals[queries.memo(self._count)]]

    def reason(self, queries: Queries, page: int) -> Reason | None:
        rising = self.rising if time.time() * 10**6 < self.newest + WEEK else ()  # an old log has no "this week"
        claims = {"reason_rising": rising, "reason_interesting": self.holding, "reason_popular": self.popular}
        return next((Reason(label) for label, pages in claims.items() if page in pages), None)

    def _count(self, queries: Queries) -> Ints:
        count: Ints = (self.is_content[queries.recent[:, 0]] & ~queries.is_history).astype(int)
        return count


class _Count:
    """Each page's readers by some weights of the steps, and how this week compares with the time before."""

    def __init__(self, past: Past, worth: Floats) -> None:
        this_week = past.steps.time > past.steps.time.max(initial=0) - WEEK
        self.readers, self.lately, before = (past.audience(worth * part) for part in (1, this_week, ~this_week))
        recent = self.lately.sum()
        # In a site's first week nothing has risen.
        expected = before * recent / before.sum() if before.sum() >= recent / 4 > 0 else self.lately
        self.growth = (self.lately + PSEUDO_COUNT) / (expected + PSEUDO_COUNT)
        self.gain = (self.lately - expected) / (recent + SITE_PSEUDO_COUNT)
        self.share = self.readers / (self.readers.sum() + SITE_PSEUDO_COUNT)
        self.facts = np.log1p(self.readers), np.log1p(self.share * 1000), np.log(self.growth)
