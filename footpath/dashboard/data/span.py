"""The dates that a page covers: whole days in the operator's time zone, counted back from the newest view."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile
from typing import Self
from zoneinfo import ZoneInfo

from recommender.analysis.formats import moment
from recommender.errors import FootpathError
from recommender.view import HOUR_US

RANGES = {"1d": "Day", "7d": "7 days", "30d": "30 days", "90d": "90 days", "all": "All"}
PARAMETERS = ("range", "from", "to")
_DEFAULT = "30d"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS = range(1900, 3000)


def microseconds(when: datetime) -> int:
    return (when - _EPOCH) // timedelta(microseconds=1)


@dataclass(frozen=True)
class Span:
    first: date
    last: date
    zone: ZoneInfo
    name: str = ""  # a key of RANGES, unless the dates were given

    @classmethod
    def chosen(cls, parameters: Mapping[str, str], oldest: int, newest: int, zone: ZoneInfo) -> Self:
        first, last = moment(oldest, zone).date(), moment(newest, zone).date()
        if parameters.get("from") or parameters.get("to"):
            given = _date(parameters, "from"), _date(parameters, "to")
            ends = given[0] or min(first, given[1] or first), given[1] or max(last, given[0] or last)
            return cls(min(ends), max(ends), zone)
        name = parameters.get("range") or _DEFAULT
        if name not in RANGES:
            raise FootpathError(f"There is no range {name!r}. Use one of {', '.join(RANGES)}, or give from and to.")
        if name != "all":
            first = max(first, last - timedelta(int(name.removesuffix("d")) - 1))
        return cls(first, last, zone, name)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def start(self) -> int:
        return microseconds(datetime.combine(self.first, time(), self.zone))

    @property
    def end(self) -> int:
        """The first microsecond after the last day."""
        return microseconds(datetime.combine(self.last + timedelta(1), time(), self.zone))

    @property
    def unit(self) -> str:
        """The unit of time in which a chart of these dates is drawn."""
        return "hour" if self.days <= 2 else "day" if self.days <= 180 else "week" if self.days <= 1000 else "month"

    def starts(self, until: int) -> list[int]:
        """Return when each unit begins. After the first, there is none that begins after `until`."""
        if self.unit == "hour":
            return list(range(self.start, min(self.end, max(until, self.start) + 1), HOUR_US))
        days = (self.first + timedelta(number) for number in range(1, self.days))
        days = (day for day in days if {"day": True, "week": day.weekday() == 0, "month": day.day == 1}[self.unit])
        starts = (microseconds(datetime.combine(day, time(), self.zone)) for day in days)
        return [self.start, *takewhile(lambda start: start <= until, starts)]

    def __str__(self) -> str:
        last = f"{self.last.day} {self.last:%b %Y}"
        if self.days == 1:
            return last
        return f"{self.first.day} {self.first:{'%b' if self.first.year == self.last.year else '%b %Y'}} – {last}"


def _date(parameters: Mapping[str, str], name: str) -> date | None:
    if not parameters.get(name):
        return None
    with contextlib.suppress(ValueError):
        if (day := date.fromisoformat(parameters[name])).year in _YEARS:
            return day
    raise FootpathError(f"The date in {name!r} cannot be read. Write it like 2026-03-31.")
