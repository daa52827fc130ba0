"""The record that the view log holds."""

from msgspec import Struct

VISIT_PAUSE_SECONDS = 30 * 60


class View(Struct, array_like=True, gc=False):
    """One report of a view: its running total so far. Stored by position, so new fields go last."""

    view: bytes  # 16 random bytes, the same in every report of this view
    visitor: int  # a 64-bit pseudonym
    time: int  # when the view began, in microseconds since 1970
    stored: int  # when this report arrived, likewise
    url: str  # a page: see urls.py
    source: str | None = None  # the page of this site that led here
    link: str | None = None  # the id of the link on `source` that was taken
    referrer: str | None = None  # the host of another site that led here
    suggested: str | None = None  # the section whose suggestion led here
    cached: bool = False
    back: bool = False  # reached by Back or Forward
    remembered: bool = False  # `visitor` comes from a cookie
    status: int = 200
    device: str | None = None  # phone, tablet or desktop
    # None means not measured, which is not the same as zero.
    active_ms: int | None = None
    scrolls: int | None = None
    depth: int | None = None  # the percentage of the page that came into sight
    copies: int | None = None
    shown: tuple[str, ...] = ()  # the sections that the visitor could see
    clicks: tuple[str, ...] = ()  # the ids of the links taken from this page
    visit: int | None = None  # only from an imported table that names its own visits
    holdout: float | None = None  # the share that was being held out; None if this view is in no experiment
    held_out: bool = False
