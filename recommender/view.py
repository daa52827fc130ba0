"""The record that the view log holds.

To track one more thing, have the tracker send it and give `View` a last field, annotated with `Reported` or `Total`.
Its check in a report, its column, the merging of its reports, its export and its import all follow from `FIELDS`.
"""

from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args, get_origin, get_type_hints

import numpy as np
from msgspec import Meta, Struct, structs

from recommender.impressions import ID_PATTERN

READ_MS = 10_000  # of active time, for a view to count as read
VISIT_PAUSE_SECONDS = 30 * 60
SECOND_US = 1_000_000  # a view's times are in microseconds
DAY_SECONDS = 86_400
ZONE_SECONDS = 14 * 3600  # the most by which a local day differs from that in UTC
DAY_MS, DAY_US = 1000 * DAY_SECONDS, SECOND_US * DAY_SECONDS
HOUR_US = DAY_US // 24
IGNORED = 2**16 - 1  # as `crowd`: the view is counted in reports, and kept out of the models
MAX_VALUE = 10**9  # of one event. It leaves room for currencies with small units.
_ID = r"[\w-]{1,24}"  # of a link or a section


@dataclass(frozen=True)
class Stored:
    """How a field is stored and merged. Without an annotation the server sets it, and a view keeps the first value."""

    merge: Literal["first", "highest", "longest", "with the visitor"] = "first"
    limit: int | None = None  # the highest value of a number that is never negative. It sets the column's width.


@dataclass(frozen=True)
class Reported(Stored):
    """The tracker sends this field under its own name. Text that does not match `pattern` is dropped."""

    pattern: str = _ID


@dataclass(frozen=True)
class Total(Reported):
    """A running total from the tracker. It is rounded, and cut down to `limit`."""

    merge: Literal["highest"] = "highest"
    limit: int = 2**32 - 1


Amount = Annotated[float, Meta(gt=0, le=MAX_VALUE)]


class EventValue(TypedDict):
    """One call of `footpath.track` with a value, in the site's currency."""

    name: Annotated[str, Meta(max_length=253)]
    value: Amount


class View(Struct, array_like=True, gc=False):
    """One report of a view: its running total so far. Stored by position, so new fields go last."""

    view: bytes  # 16 random bytes, the same in every report of this view
    visitor: Annotated[int, Stored("with the visitor", limit=2**64 - 1)]  # a pseudonym
    time: int  # when the view began, in microseconds since 1970
    stored: int  # when this report arrived, likewise
    url: str  # a page: see `urls`
    source: str | None = None  # the page of this site that led here
    link: Annotated[str | None, Reported()] = None  # the id of the link on `source` that was taken
    referrer: str | None = None  # the host of another site that led here
    suggested: Annotated[str | None, Reported()] = None  # the section whose suggestion led here
    cached: Annotated[bool, Reported()] = False
    back: Annotated[bool, Reported()] = False  # reached by Back or Forward
    remembered: Annotated[bool, Stored("highest")] = False  # `visitor` comes from a cookie
    status: Annotated[int, Reported(limit=999)] = 200
    device: str | None = None  # phone, tablet or desktop
    # None means not measured, which is not the same as zero.
    active_ms: Annotated[int | None, Total(limit=DAY_MS)] = None
    scrolls: Annotated[int | None, Total(limit=100_000)] = None
    depth: Annotated[int | None, Total(limit=100)] = None  # the percentage of the page that came into sight
    copies: Annotated[int | None, Total(limit=100_000)] = None
    shown: Annotated[tuple[str, ...], Reported("longest")] = ()  # the sections that the visitor could see
    clicks: Annotated[tuple[str, ...], Reported("longest")] = ()  # the ids of the links taken from this page
    visit: int | None = None  # only from an imported table that names its own visits
    # The share that was being held out, or None if this view is in no experiment.
    holdout: Annotated[float | None, Stored("with the visitor")] = None
    held_out: Annotated[bool, Stored("with the visitor")] = False
    crowd: Annotated[int, Stored("with the visitor", limit=IGNORED)] = 0  # see `crowd_of`
    # See `dimensions`. None means unknown, and an empty value that there was none.
    campaign: str | None = None
    utm_source: str | None = None
    utm_medium: str | None = None
    browser: str | None = None
    os: str | None = None
    language: str | None = None
    country: str | None = None
    search: str | None = None  # the words, or `urls.MASK` where those are not kept
    events: Annotated[tuple[str, ...] | None, Reported("longest", pattern=r"(?s).{1,500}")] = None
    targets: Annotated[tuple[str, ...] | None, Stored("longest")] = None  # of outbound links and downloads taken
    # The ids of the suggestions that came into sight. None means unknown.
    impressions: Annotated[tuple[str, ...] | None, Reported("longest", pattern=ID_PATTERN)] = None
    # Calls are kept apart and not summed, so that the longest list is the latest.
    values: Annotated[list[EventValue] | None, Stored("longest")] = None


def crowd_of(earlier: Any, repeats: Any) -> Any:
    """Return how crowded a view is, for numbers or arrays. The higher it is, the less the view weighs in the models.

    `earlier` visitors came from its address that day, and the address had opened its page `repeats` times. What they
    repeat counts most, so that an office can still teach something new in the afternoon.
    """
    return np.minimum(earlier, repeats) + earlier // 50


class ViewField(NamedTuple):
    name: str
    kind: type  # without None; `tuple` is one of strings, and `list` one of `EventValue`
    default: Any  # or msgspec.NODEFAULT
    rule: Stored


def _fields() -> list[ViewField]:
    hints, found = get_type_hints(View, include_extras=True), []
    for field in structs.fields(View):
        hint = hints[field.name]
        kind, rule = get_args(hint) if get_origin(hint) is Annotated else (hint, Stored())
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        found.append(ViewField(field.name, get_origin(kind) or kind, field.default, rule))
    return found


FIELDS = _fields()
