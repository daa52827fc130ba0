"""The pages that are likely enough to come next to be fetched ahead, or to have their links marked."""

from collections.abc import Set

from recommender.arrays import Vector
from recommender.settings import Settings
from recommender.snapshot import Snapshot

MAX_PREFETCHES = 2
MAX_MARKS = 3
MARK_THRESHOLD = 0.1


def to_prefetch(snapshot: Snapshot, current: int | None, settings: Settings) -> list[int]:
    if settings.prefetch == "off":
        return []
    pages, cacheable = snapshot.pages, snapshot.odds.cacheable
    likely = _likely(snapshot, current, settings.prefetch_threshold)
    # A hash route is no request.
    allowed = (page for page in likely if settings.prefetch == "public" or cacheable[page])
    return [page for page in allowed if "#" not in pages.urls[page]][:MAX_PREFETCHES]


def to_mark(snapshot: Snapshot, current: int | None, links: Vector, seen: Set[int | None]) -> list[int]:
    likely = _likely(snapshot, current, MARK_THRESHOLD)
    # The crawler does not see links that scripts draw, so where it saw none the browser decides.
    return [page for page in likely if page not in seen and (page in links.pages or not len(links.pages))][:MAX_MARKS]


def _likely(snapshot: Snapshot, current: int | None, least: float) -> list[int]:
    if current is None:
        return []
    pages, chances = snapshot.odds.rows.row(current)
    likely: list[int] = pages[(chances >= least) & snapshot.pages.public[pages]].tolist()
    return likely
