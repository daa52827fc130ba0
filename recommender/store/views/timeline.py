"""Measures how much time has really passed for a store, even if the clock has jumped.

A clock that is two years ahead cannot be told from a machine that was off for two years, and only deleting cannot be
undone. So the store keeps the stretches of time in which it was in use, and counts a gap between them only if it is
short and the clock has kept to it since. Times are in microseconds since 1970.
"""

import time
from collections.abc import Iterable
from typing import NamedTuple

from recommender.view import DAY_US

_CONFIRMATION = 7 * DAY_US  # a gap counts once the clock has run on from it for this long
_MOST_STRETCHES = 1000


class Stretch(NamedTuple):
    first: int
    last: int


def latest_believable() -> int:
    """Return the time past which a view was dated by a wrong clock. Two days is more than any time zone explains."""
    return time.time_ns() // 1000 + 2 * DAY_US


def extended(stretches: list[Stretch], readings: Iterable[int]) -> list[Stretch]:
    """Add readings of the clock, in the order in which they were taken. A jump of over a day begins a stretch."""
    stretches = list(stretches)
    for now in readings:
        if stretches and abs(now - stretches[-1].last) <= DAY_US:
            stretches[-1] = Stretch(stretches[-1].first, max(now, stretches[-1].last))
        else:
            stretches.append(Stretch(now, now))
    return stretches[-_MOST_STRETCHES:]


def youngest(stretches: list[Stretch], period: int) -> tuple[int, list[Stretch]]:
    """Go back by `period` of time that is known to have passed. Return the moment reached, and the stretches after it.

    Those stretches matter where the clock was behind: what was stored then looks older than it is.
    """
    left, now = period, stretches[-1].last
    for at in range(len(stretches) - 1, 0, -1):
        (first, last), before = stretches[at], stretches[at - 1].last
        if last - first >= left:
            return last - left, stretches[at + 1 :]
        left -= last - first
        is_confirmed = now - first >= _CONFIRMATION and all(later.first > last for later in stretches[at + 1 :])
        if is_confirmed and 0 < first - before <= period // 2:
            if first - before >= left:
                return first - left, stretches[at + 1 :]
            left -= first - before
    return stretches[0].last - left, stretches[1:]
