"""Whether a price in a snapshot may still be shown. The crawler's confirmations reach a proxy without a new one."""

import time

from recommender.catalog.page import Price
from recommender.settings import Settings
from recommender.view import DAY_SECONDS

LONGEST_SECONDS = DAY_SECONDS
SHORTEST_SECONDS = 60
CLOCK_SKEW_SECONDS = 300  # between the crawler's machine and a proxy's


class ConfirmedPrices:
    def __init__(self, settings: Settings) -> None:
        self.pages: dict[str, tuple[Price | None, float]] = {}  # what the crawler last saw on each, and when
        # One revisit may be late or fail.
        self._lifetime = min(max(2 * settings.recrawl_hours * 3600, SHORTEST_SECONDS), LONGEST_SECONDS)

    def holds(self, page: str, price: object) -> bool:
        seen, when = self.pages.get(page, (None, 0))
        return seen == price and -CLOCK_SKEW_SECONDS <= time.time() - when <= self._lifetime
