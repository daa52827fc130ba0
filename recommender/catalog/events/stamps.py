"""Parsing ISO 8601 dates and times, as loosely as sites write them."""

import re
from datetime import date, datetime, time

from recommender.catalog.events.event import YEARS, Moment

_STAMP = re.compile(
    r"(\d{4})(?:-(\d\d?)-(\d\d?)|(\d\d)(\d\d))"
    r"(?:[T ] ?(\d\d?):?(\d\d)(?::?(\d\d)(?:\.\d+)?)? ?(Z|UTC|[+-][\d:]{1,5})?)?",
    re.I | re.A,
)
_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?(?:Z|[+-][\d:]{2,5})?", re.A)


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
