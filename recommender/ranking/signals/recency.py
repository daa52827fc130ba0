"""Favours the latest articles, by as much as the site's visitors do. The prior is how much the site looks like news.

An article's age is the number published after it, so that a daily paper and a quiet blog are on one scale. Its chance
of being read is taken to fall as a power of that age.
"""

from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from recommender.arrays import Flags, Floats, Ints, Vector
from recommender.content.model import ALIKE, Change, Content, PageKind
from recommender.ranking.forgetting import Trace
from recommender.ranking.past import Past
from recommender.ranking.queries import UNKNOWN, Queries
from recommender.ranking.signal import Reason, Signal
from recommender.ranking.similarity import similarities
from recommender.ranking.tables import Votes

PROPOSED = 48
LATEST = 5  # the articles that are called so
POWERS = np.linspace(0, 1.5, 16)
RECENT_SHARE = 0.05  # of the articles, among which a sequel is looked for
NEWS_POWER = 0.5
PSEUDO_COUNT = 30  # readings, at the power that the prior gives
_MOVED = 200  # the latest articles, which an update puts in order again
_SHARES = np.array([0.1, 1], np.float32)  # of the newest article in each of VOTES, on the scale of probabilities


class Recency(Signal, frozen=True):
    VOTES: ClassVar = {"latest": 0.3, "latest and alike": 1}
    PAGE_FEATURES: ClassVar = ("timeliness",)

    content: Content
    articles: Ints  # the oldest first
    times: Floats  # of each
    places: Floats  # by page, its mean place among those of its time, or NaN; the last is for UNKNOWN
    power: float
    counts_on: Flags  # the pages on which age counts. A manual's are not among them for having release notes.

    @classmethod
    def fit(cls, past: Past) -> Self:
        articles, times, own_places = _by_age(np.flatnonzero(past.pages.public), past.content.published)
        places = np.full(past.size + 1, np.nan, np.float32)
        places[articles] = own_places
        is_hub = np.append(past.content.kinds != PageKind.CONTENT, True)
        counts_on = ~np.isnan(places) | (is_hub & (2 * len(articles) >= past.readable.sum()))
        return cls(past.content, articles, times, places, _power(past, times, places), counts_on)

    def updated(self, change: Change) -> Self:
        """Only the latest articles move. An older one gets its place, and leaves the others theirs."""
        draft, published, pages = change.draft, change.content.published, np.fromiter(change.changed, int)
        start = int(self.times.searchsorted(self.times[-_MOVED])) if len(self.times) > _MOVED else 0
        is_old = published[pages] < (self.times[start] if start else -np.inf)
        late = np.union1d(self.articles[start:], pages[~is_old & change.pages.public[pages]])
        late, times, places = _by_age(late, published)
        draft.put(self.places, pages, np.where(is_old, self.times.searchsorted(published[pages]) + 1, np.nan))
        draft.put(self.places, late, start + places)
        is_hub = change.content.kinds[pages] != PageKind.CONTENT
        draft.put(self.counts_on, pages, ~np.isnan(self.places[pages]) | is_hub & self.counts_on[UNKNOWN])
        articles, times = draft.extended(self.articles[:start], late), draft.extended(self.times[:start], times)
        return replace(self, content=change.content, articles=articles, times=times)

    def forget(self, trace: Trace) -> None:
        """All that it has from visitors is one number."""

    def votes(self, queries: Queries) -> list[Votes]:
        if not self.power:
            return []
        pages, values = queries.memo(self._latest)
        query, place, column = (values > 0).nonzero()
        return [Votes(query, column, pages[query, place], values[query, place, column])]

    def sequels(self, queries: Queries) -> Ints:
        """On a site of news, the latest articles on the subject of a batch of one, the best first."""
        if self.power < NEWS_POWER:
            return self.articles[:0]
        pages, values = queries.memo(self._latest)
        count = max(LATEST, round(RECENT_SHARE * len(self.articles)))
        found = Vector(pages[0, :count], values[0, :count, 1]).best(LATEST)
        return found.pages[found.values > 0]

    def page_features(self, queries: Queries, pages: Ints) -> list[Floats]:
        if not self.power:
            return [np.zeros((*pages.shape, 1), np.float32)]
        # Against an article of middling age, which is also what a page with no date counts as.
        usual = (1 + queries.memo(self._count)[:, None] / np.e) ** -self.power
        fresh = (1 + self._ages(queries, pages)) ** -self.power
        # A reader wants the latest, or else what came out around the article in hand, and little in between.
        here = np.where(queries.is_history, np.nan, self.places[queries.recent[:, 0]])
        near = np.maximum(abs(self.places[pages] - here[:, None]), 1) ** -self.power
        timely = (fresh + np.where(np.isnan(near), usual, near)) / 2
        return [(np.nan_to_num(np.log(timely / usual)) * self.counts_on[queries.recent[:, :1]])[..., None]]

    def reason(self, queries: Queries, page: int) -> Reason | None:
        if not (self.power and self.counts_on[queries.recent[0, 0]]):
            return None
        if len(self.articles) - self.places[page] < min(LATEST, len(self.articles) / 2):
            return Reason("reason_latest")
        is_alike = similarities(self.content, queries, np.array([[page]]))[0, 0, 0] >= ALIKE
        return Reason("reason_related") if is_alike and queries.here != UNKNOWN else None

    def _latest(self, queries: Queries) -> tuple[Ints, Floats]:
        """The latest articles at the time of each query, and their values in each of VOTES."""
        at = queries.memo(self._count)[:, None] - np.arange(1, PROPOSED + 1)
        pages = np.where(at >= 0, self.articles[at.clip(0)], UNKNOWN)
        lift = min(self.power, 1) * (1 + self._ages(queries, pages)) ** -self.power
        lift = lift * self.counts_on[queries.recent[:, :1]]
        likeness = similarities(self.content, queries, pages).max(axis=2)
        return pages, np.nan_to_num(np.stack((lift, lift * np.sqrt(likeness) * (likeness >= ALIKE)), axis=2)) * _SHARES

    def _count(self, queries: Queries) -> Ints:
        return self.times.searchsorted(queries.time, "right")

    def _ages(self, queries: Queries, pages: Ints) -> Floats:
        ages: Floats = (queries.memo(self._count)[:, None] - self.places[pages]).clip(0)
        return ages


def _by_age(pages: Ints, published: Floats) -> tuple[Ints, Floats, Floats]:
    """Return the dated pages, oldest first, with their times and their places."""
    articles = pages[~np.isnan(published[pages])]
    times = published[articles := articles[published[articles].argsort(kind="stable")]]
    return articles, times, (times.searchsorted(times) + times.searchsorted(times, "right") + 1) / 2


def _power(past: Past, times: Floats, places: Floats) -> float:
    """The power under which the readings are likeliest, each among the articles that there were at its time."""
    if not len(times):
        return 0.0
    _, page, worth, time = past.readings
    count = times.searchsorted(time / 1e6, "right")
    kept = places[page] <= count
    count, weight, ages = count[kept], worth[kept], np.log1p(count - places[page], where=kept, out=0 * worth)[kept]
    by_count = np.bincount(count, weight, len(times) + 1)[1:]
    totals = (np.arange(1.0, len(times) + 1) ** -POWERS[:, None]).cumsum(axis=1)
    likeliest = POWERS[(-POWERS * (weight @ ages) - np.log(totals) @ by_count).argmax()]
    return float((weight.sum() * likeliest + PSEUDO_COUNT * past.content.news_share) / (weight.sum() + PSEUDO_COUNT))
