"""The pages that are likely enough to come next to be fetched ahead, or to have their links marked."""

from recommender.models.odds import Odds
from recommender.sections.context import Context, Visit

MAX_PREFETCHES = 2
MAX_MARKS = 3
MARK_THRESHOLD = 0.1


def to_prefetch(context: Context, odds: Odds, url: str) -> list[str]:
    settings = context.settings
    if settings.prefetch == "off":
        return []
    likely = _likely(context, odds, context.numbers.get(url), settings.prefetch_threshold)
    allowed = (page for page in likely if settings.prefetch == "public" or odds.cacheable[page])
    # A hash route is no request.
    return [context.address(page) for page in allowed if "#" not in context.pages.urls[page]][:MAX_PREFETCHES]


def to_mark(context: Context, odds: Odds, visit: Visit) -> list[str]:
    likely, linked = visit.unseen(_likely(context, odds, visit.current, MARK_THRESHOLD)), visit.links.pages
    # The crawler does not see links that scripts draw, so where it saw none the browser decides.
    return [context.address(page) for page in likely if page in linked or not len(linked)][:MAX_MARKS]


def _likely(context: Context, odds: Odds, current: int | None, least: float) -> list[int]:
    if current is None:
        return []
    pages, chances = odds.rows.row(current)
    likely: list[int] = pages[(chances >= least) & context.pages.public[pages]].tolist()
    return likely
