"""The `news` section: pages that changed since the visitor read them, then what is new or changed for everyone."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

import numpy as np

from recommender.arrays import NOTHING
from recommender.models.news import NEUTRAL
from recommender.sections.next import Choice
from recommender.snapshot import Snapshot

_DAY = 86400
_ZONE_SECONDS = 14 * 3600  # a date without a time zone may have begun this long before it does in UTC


class Reader(NamedTuple):
    visitor: int | None  # only if remembered
    current: int | None
    seen: Set[int | None]  # in this visit
    read: Mapping[int, float]  # when, for those of them that the server has recorded


def choices(snapshot: Snapshot, reader: Reader, now: float, days: float) -> Iterator[Choice]:
    """Best first."""
    news, public = snapshot.news, snapshot.pages.public
    row = _row(snapshot, reader.visitor)
    earlier = (NOTHING if row is None else snapshot.seen.row(row)).pages
    before_change = {} if row is None else news.outdated.row(row).as_dict()
    # The visit so far is newer than the snapshot. A page of it is news only if it is known to have changed since.
    outdated = {
        page: before_change.get(page, NEUTRAL)
        for page in (*before_change, *(reader.read if reader.visitor is not None else ()))
        if public[page] and page != reader.current
        if page not in reader.seen or news.changed[page] > reader.read.get(page, np.inf)
    }
    cared_for = [page for page, interest in outdated.items() if interest >= NEUTRAL]
    yield from (Choice(page, "reason_changed_since") for page in cared_for)

    since = now - days * _DAY
    for page in news.latest.tolist():
        appeared, changed = news.appeared[page], news.changed[page]
        if max(appeared, changed) < since:
            return
        if page in outdated:
            if page not in cared_for:
                yield Choice(page, "reason_changed_since")
        elif public[page] and page not in reader.seen and page not in earlier:
            if since <= appeared <= now + _ZONE_SECONDS:
                yield Choice(page, "reason_new")
            elif changed >= since:
                yield Choice(page, "reason_changed")


def _row(snapshot: Snapshot, visitor: int | None) -> int | None:
    if visitor is None:
        return None
    row = int(snapshot.visitors.searchsorted(np.uint64(visitor)))
    return row if row < len(snapshot.visitors) and snapshot.visitors[row] == visitor else None
