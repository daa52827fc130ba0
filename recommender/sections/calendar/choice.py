"""Which of the coming events go in one visitor's calendar, and why."""

import time
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import islice

import numpy as np
from msgspec import Struct

from recommender.models import pearson
from recommender.models.interest import POSITIVE
from recommender.sections.calendar.program import ProgramEntry
from recommender.sections.reasons import wording
from recommender.snapshot import Snapshot

MAX_PERSONAL = 200
MAX_OVERALL = 50
CACHED_VISITORS = 1024

type _Chosen = list[tuple[ProgramEntry, str]]  # each with the name of its reason


class Listing(Struct, frozen=True):
    url: str
    title: str
    reason: str
    id: str
    start: str
    end: str | None
    place: str | None


class Calendar:
    def __init__(self, snapshot: Snapshot, labels: Mapping[str, str]) -> None:
        self._snapshot = snapshot
        self._labels = labels
        self._by_id = {entry.id: entry for entry in snapshot.program}
        self._chosen = lru_cache(CACHED_VISITORS)(partial(_choose, snapshot))

    def of(self, visitor: int | None, most: int = MAX_PERSONAL) -> list[Listing]:
        """Soonest first. `visitor` is given only for a remembered visitor."""
        if not self._by_id:
            return []
        now = time.time()
        # A quiet site keeps one snapshot for long, so the choice is made anew each hour.
        chosen = self._chosen(_row(self._snapshot, visitor), int(now // 3600) * 3600)
        return list(islice(self._listings(pair for pair in chosen if pair[0].over > now), most))

    def find(self, event: str) -> Listing | None:
        entry = self._by_id.get(event)
        return next(self._listings([(entry, "reason_coming_up")])) if entry else None

    def remembers(self, visitor: int | None) -> bool:
        return _row(self._snapshot, visitor) is not None

    def _listings(self, chosen: Iterable[tuple[ProgramEntry, str]]) -> Iterator[Listing]:
        pages = self._snapshot.pages
        for entry, reason in chosen:
            url, words = pages.hrefs.get(entry.page, pages.urls[entry.page]), wording(reason, self._labels)
            yield Listing(url, entry.name, words, entry.id, entry.start, entry.end or None, entry.place or None)


def _row(snapshot: Snapshot, visitor: int | None) -> int | None:
    if visitor is None:
        return None
    row = int(snapshot.visitors.searchsorted(np.uint64(visitor)))
    return row if row < len(snapshot.visitors) and snapshot.visitors[row] == visitor else None


def _choose(snapshot: Snapshot, row: int | None, now: int) -> _Chosen:
    coming = [entry for entry in snapshot.program if entry.over > now]
    reasons, disliked = ({}, set()) if row is None else _tastes(snapshot, row)
    if personal := [(entry, reasons[entry.page]) for entry in coming if entry.page in reasons]:
        return personal[:MAX_PERSONAL]
    others = [entry for entry in coming if entry.page not in disliked]
    best = {entry.id for entry in sorted(others, key=lambda entry: -entry.interest)[:MAX_OVERALL]}
    return [(one, "reason_interesting" if one.is_liked else "reason_coming_up") for one in others if one.id in best]


def _tastes(snapshot: Snapshot, row: int) -> tuple[dict[int, str], set[int]]:
    """The reason for each page of positive interest, and the pages that the visitor read without any."""
    seen = snapshot.seen.row(row)
    pages, interest, enjoyed = pearson.predict(snapshot.pearson, int(snapshot.people[row]))
    # What was measured overrules what is predicted.
    good = (interest > POSITIVE) & ~np.isin(pages, seen.pages[~np.isnan(seen.values)])
    reasons = {
        page: "reason_enjoyed" if liked else "reason_predicted"
        for page, liked in zip(pages[good].tolist(), enjoyed[good].tolist(), strict=True)
    }
    reasons |= dict.fromkeys(seen.pages[seen.values > POSITIVE].tolist(), "reason_liked")
    return reasons, set(seen.pages[seen.values < POSITIVE].tolist())
