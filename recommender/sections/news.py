"""The `news` section: pages that changed since the visitor read them, then what is new or changed for everyone."""

import time
from collections.abc import Iterator
from itertools import takewhile
from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from recommender.arrays import NOTHING, Flags, Floats, Ints, Rows, Vector, highest
from recommender.content.model import Change, PageKind
from recommender.models.interest import NEUTRAL
from recommender.sections.base import Evidence, Section
from recommender.sections.choices import Choice
from recommender.sections.context import Context
from recommender.sections.visit import Visit
from recommender.view import DAY_SECONDS, ZONE_SECONDS

LATEST_LIMIT = 200
OUTDATED_LIMIT = 50


class News(Section, frozen=True):
    """Times are seconds since 1970."""

    ID: ClassVar = "news"
    LABELS: ClassVar = {
        "news": "News",
        "reason_new": "New on this site",
        "reason_changed": "Recently updated",
        "reason_changed_since": "Changed since you read it",
        "reason_current": "This page in the current version",
    }

    appeared: Floats  # by page; 0 is unknown
    changed: Floats  # by page; 0 is never
    latest: Ints  # public pages, but no listings, by the later of the two, newest first
    outdated: Rows  # for each remembered visitor, the pages changed since their last view, by their interest
    edited: Flags  # the pages that have changed since that was fitted

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        pages, people, ratings = evidence.models.pages, evidence.models.readers.people, evidence.ratings
        appeared, changed = np.zeros((2, len(pages.urls)))
        for number in pages.titles:
            page = evidence.catalog[pages.urls[number]]
            appeared[number], changed[number] = page.appeared, page.changed

        stale = np.flatnonzero(changed[ratings.page] > ratings.time / 1e6)
        stale = stale[np.isin(ratings.visitor[stale], people)]
        stale = stale[np.argsort(-changed[ratings.page[stale]], kind="stable")]
        rows, interest = people.searchsorted(ratings.visitor[stale]), np.nan_to_num(ratings.value[stale], nan=NEUTRAL)
        kept = highest(rows, interest, OUTDATED_LIMIT)
        outdated = Rows.of(len(people), rows[kept], ratings.page[stale][kept], interest[kept])
        latest = _latest(np.maximum(appeared, changed), evidence.models.content.kinds)
        return cls(appeared, changed, latest, outdated, np.zeros(len(changed), bool))

    def updated(self, change: Change) -> Self:
        pages = np.fromiter(change.changed, int)
        appeared, changed = (
            [getattr(page, name) for page in change.changed.values()] for name in ("appeared", "changed")
        )
        change.draft.put(self.edited, pages[changed > self.changed[pages]], True)
        change.draft.put(self.appeared, pages, appeared)
        change.draft.put(self.changed, pages, changed)
        times = np.maximum(self.appeared, self.changed) * change.pages.public
        return replace(self, latest=_latest(times, change.content.kinds))

    def choose(self, context: Context, visit: Visit) -> Iterator[Choice]:
        yield from _current_copy(context, visit)
        row = context.models.readers.row_of(visit.visitor)
        read_before = (NOTHING if row is None else context.models.readers.seen.row(row)).pages
        outdated = self._outdated(context, visit, row)
        cared_for = [page for page, interest in outdated.items() if interest >= NEUTRAL]
        yield from (Choice(page, "reason_changed_since") for page in cared_for)

        now = time.time()
        since = now - context.settings.news_days * DAY_SECONDS
        latest = self._allowed(context, visit).tolist()
        recent = takewhile(lambda page: max(self.appeared[page], self.changed[page]) >= since, latest)
        unread = (page for page in recent if page not in read_before)
        yield from visit.fresh(choice for page in unread if (choice := self._news(page, since, now)))
        yield from (
            Choice(page, "reason_changed_since")
            for page in outdated
            if page not in cared_for and self.changed[page] >= since
        )

    def _allowed(self, context: Context, visit: Visit) -> Ints:
        """The latest pages that the rules allow here, which may be none of the whole site's latest."""
        if (allowed := visit.rules.allowed) is None:
            return self.latest
        return context.cached(
            (self.ID, visit.rules.key),
            lambda: _latest(np.maximum(self.appeared, self.changed) * allowed, context.models.content.kinds),
            one_of_many=True,
        )

    def _news(self, page: int, since: float, now: float) -> Choice | None:
        if since <= self.appeared[page] <= now + ZONE_SECONDS:
            return Choice(page, "reason_new")
        return Choice(page, "reason_changed") if self.changed[page] >= since else None

    def _outdated(self, context: Context, visit: Visit, row: int | None) -> dict[int, float]:
        """The pages that changed since a remembered visitor read them, with their interest in each."""
        if visit.visitor is None:
            return {}
        numbers, times = context.numbers, visit.read
        read = {numbers[url]: times[url] for url in sorted(times, key=times.__getitem__) if url in numbers}
        known = {}
        if row is not None:
            pages, interest = context.models.readers.seen.row(row)
            edited = Vector(pages[self.edited[pages]], np.nan_to_num(interest[self.edited[pages]], nan=NEUTRAL))
            known = edited.best(OUTDATED_LIMIT).as_dict() | self.outdated.row(row).as_dict()
        # The visit so far is newer than the snapshot. A page of it is news only if it is known to have changed since.
        return {
            page: known.get(page, NEUTRAL)
            for page in (*known, *read)
            if page != visit.current and (page not in visit.seen or self.changed[page] > read.get(page, np.inf))
        }


def _latest(times: Floats, kinds: Ints) -> Ints:
    # Each new article brings new and changed archives, which say nothing more.
    dated = np.flatnonzero(times * (kinds != PageKind.LISTING))
    return Vector(dated, times[dated]).best(LATEST_LIMIT).pages


def _current_copy(context: Context, visit: Visit) -> Iterator[Choice]:
    """It stands here, since the reader of an old manual wants `next` to keep to that."""
    versions, here = context.models.content.versions, visit.current
    is_outdated = here is not None and versions.is_older[versions.numbers[here]]
    if is_outdated and (copy := int(versions.copies[here])) >= 0 and versions.is_current[versions.numbers[copy]]:
        yield Choice(copy, "reason_current", version=versions.names[versions.numbers[copy]])
