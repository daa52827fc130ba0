"""Limits how often the learner fits, so that work follows change and not the length of the history."""

import time

# What one new report earns. A fit costs its processor time or its snapshot's bytes, whichever takes more reports.
_SECONDS, _BYTES = 0.01, 4000
_PER_PAUSE = 10  # `refresh_seconds` earns as much as so many reports, so that a single view is learned too
_CAPACITY = 600
_NEW_PAGES_PAUSES = 3
_REST = 3  # however busy the site, fitting takes at most one part in four of the time


class FitBudget:
    """A token bucket that new reports and time fill. One fit may overdraw it."""

    def __init__(self, refresh_seconds: float, *, is_prompt: bool = False) -> None:
        """If it `is_prompt`, someone is waiting for each new page."""
        self._is_prompt = is_prompt
        self._pause = refresh_seconds
        self._tokens: float = _CAPACITY
        self._reports = 0
        self._counted = self._fitted = time.monotonic()
        self._took = 0.0
        self.is_cheap = True  # whether the last fit cost no more than a new page's wait earns

    def allows(self, reports: int, *, needed: bool) -> bool:
        """Whether to fit now. `reports` is how many have come in all. One that is `needed` waits only a little."""
        now = time.monotonic()
        earned = reports - self._reports + (now - self._counted) / self._pause * _PER_PAUSE
        self._tokens, self._reports, self._counted = min(self._tokens + earned, _CAPACITY), reports, now
        rested = now - self._fitted
        wait = _REST * self._took if self._is_prompt else _NEW_PAGES_PAUSES * self._pause
        if needed and rested >= max(min(wait, _NEW_PAGES_PAUSES * self._pause), self._took):
            return True
        return self._tokens > 0 and rested >= _REST * self._took

    def spend(self, seconds: float, size: int) -> None:
        price = max(seconds / _SECONDS, size / _BYTES)
        # Cap the debt at one forced fit.
        self._tokens = max(self._tokens, 0) - price
        self._fitted, self._took = time.monotonic(), seconds
        self.is_cheap = price <= _NEW_PAGES_PAUSES * _PER_PAUSE
