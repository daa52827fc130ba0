"""The catalog's record of an event, and parsing ISO 8601 dates and times as loosely as sites write them."""

import re
from datetime import date, datetime, time, timedelta
from typing import Self

from msgspec import Struct

MAX_EVENTS = 500  # on one page
YEARS = range(1900, 2200)
_USUAL_LENGTH = timedelta(hours=3)

type Moment = date | datetime
_STAMP = re.compile(
    r"(\d{4})(?:-(\d\d?)-(\d\d?)|(\d\d)(\d\d))"
    r"(?:[T ] ?(\d\d?):?(\d\d)(?::?(\d\d)(?:\.\d+)?)? ?(Z|UTC|[+-][\d:]{1,5})?)?",
    re.I | re.A,
)
_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?(?:Z|[+-][\d:]{2,5})?", re.A)


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    start: str  # ISO 8601: a day, a floating time, or a time with the offset that the page gave
    end: str = ""  # a day is the last day, and not the one after
    place: str = ""
    cancelled: bool = False
    url: str = ""  # the event's own page, where this page links to one

    @classmethod
    def of(cls, name: str, start: Moment, end: Moment | None, place: str, cancelled: bool, url: str) -> Self:
        if isinstance(start, datetime) and isinstance(end, datetime):
            start = start.replace(tzinfo=start.tzinfo or end.tzinfo)
            end = end.replace(tzinfo=end.tzinfo or start.tzinfo)
            ends_later = end > start
        else:
            ends_later = end is not None and day_of(end) > day_of(start)
        return cls(name, start.isoformat(), end.isoformat() if end and ends_later else "", place, cancelled, url)

    @property
    def over(self) -> float:
        """When it is over, in seconds since 1970. Without a time zone, it lasts until this machine's midnight."""
        last = moment_of(self.end or self.start)
        if isinstance(last, datetime) and last.tzinfo:
            return (last if self.end else last + _USUAL_LENGTH).timestamp()
        return datetime.combine(day_of(last) + timedelta(days=1), time()).timestamp()


def moment_of(iso: str) -> Moment:
    return datetime.fromisoformat(iso) if "T" in iso else date.fromisoformat(iso)


def day_of(moment: Moment) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def ending_at(start: Moment, clock: time) -> datetime:
    """Return the end of an event that gives only its time: on the start's day, or after the next midnight."""
    end = datetime.combine(day_of(start), clock)
    overnight = isinstance(start, datetime) and end.time() < start.time()
    return end + timedelta(days=overnight)


def read_stamp(text: str) -> Moment | None:
    if not (found := _STAMP.fullmatch(text.strip())) or int(found[1]) not in YEARS:
        return None
    try:
        day = date(int(found[1]), int(found[2] or found[4]), int(found[3] or found[5]))
        if found[6] is None:
            return day
        zone = re.sub(r"^([+-])(\d)(?=:|$)", r"\g<1>0\2", (found[9] or "").upper().replace("UTC", "Z"))
        return datetime.fromisoformat(f"{day}T{found[6]:0>2}:{found[7]}:{found[8] or '00'}{zone}")
    except ValueError:
        return None


def read_clock(text: str) -> time | None:
    try:
        return time.fromisoformat(text) if _CLOCK.fullmatch(text) else None
    except ValueError:
        return None
