"""Reading the tracker's reports. Anyone can send them, so every field is checked and bounded."""

import re
import time
from collections.abc import Collection
from typing import Annotated

import msgspec
from ada_url import URL
from msgspec import Meta

from proxy.answers import RefusedError
from recommender.urls import PathPatterns, UrlRules, clean
from recommender.view import View

MAX_REPORTS = 100
_DAY_MS = 86_400_000
_MAX_COUNT = 100_000
_LINK_ID = re.compile(r"[\w-]{1,24}", re.A)
_SECTIONS = frozenset({"next", "for-you", "calendar", "news", "map"})

type _Amount = Annotated[float, Meta(ge=0)]
type _Names = Annotated[list[str], Meta(max_length=50)]


class TrackerReport(msgspec.Struct, rename={"source": "from"}):
    view: Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{32}\Z")]
    url: Annotated[str, Meta(min_length=1, max_length=8192)]
    age_ms: _Amount | None = None
    source: str | None = None
    link: str | None = None
    suggested: str | None = None
    cached: bool | None = None
    back: bool | None = None
    status: Annotated[int, Meta(ge=0, le=999)] | None = None
    active_ms: _Amount | None = None
    scrolls: _Amount | None = None
    depth: _Amount | None = None
    copies: _Amount | None = None
    shown: _Names | None = None
    clicks: _Names | None = None


_decode = msgspec.json.Decoder(Annotated[list[TrackerReport], Meta(max_length=MAX_REPORTS)]).decode


def read_reports(body: bytes) -> list[TrackerReport]:
    try:
        reports: list[TrackerReport] = _decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RefusedError(400, f"Send a JSON array of reports. {error}") from None
    return reports


def host_of(url: str) -> str | None:
    """The host of a web address: "" for a path, and None for anything else."""
    if url.startswith("/") and not url.startswith("//"):
        return ""
    try:
        parsed = URL("http:" + url if url.startswith("//") else url)
    except ValueError:
        return None
    return parsed.hostname if parsed.protocol in ("http:", "https:") else None


class SitePages:
    """Turns the URLs in a request into pages of the site."""

    def __init__(self, hosts: Collection[str], rules: UrlRules, excluded: PathPatterns) -> None:
        self._hosts = hosts
        self._rules = rules
        self._excluded = excluded

    def is_own(self, url: str) -> bool:
        host = host_of(url)
        return host == "" or host in self._hosts

    def page(self, url: str) -> str | None:
        """None for a page of another site, an excluded one, or one that is too long to keep."""
        page = clean("http:" + url if url.startswith("//") else url, self._rules) if self.is_own(url) else None
        return None if page is None or page in self._excluded or page.startswith("/_footpath/") else page


class _Clock:
    """Microseconds that never repeat, so that the reports of one request keep their order."""

    last = 0

    def now(self) -> int:
        self.last = max(self.last + 1, time.time_ns() // 1000)
        return self.last


_clock = _Clock()


def view_of(report: TrackerReport, pages: SitePages, visitor: int, remembered: bool, device: str) -> View | None:
    if (page := pages.page(report.url)) is None:
        return None
    now, came_from = _clock.now(), report.source or ""
    source = pages.page(came_from)
    outside = None if pages.is_own(came_from) else host_of(came_from)
    return View(
        view=bytes.fromhex(report.view),
        visitor=visitor,
        time=now - 1000 * (_at_most(report.age_ms, _DAY_MS) or 0),
        stored=now,
        url=page,
        source=source,
        link=report.link if report.link and _LINK_ID.fullmatch(report.link) else None,
        referrer=outside if outside and len(outside) < 254 else None,
        suggested=report.suggested if report.suggested in _SECTIONS else None,
        cached=bool(report.cached),
        back=bool(report.back),
        remembered=remembered,
        status=report.status or 200,
        device=device,
        active_ms=_at_most(report.active_ms, _DAY_MS),
        scrolls=_at_most(report.scrolls, _MAX_COUNT),
        depth=_at_most(report.depth, 100),
        copies=_at_most(report.copies, _MAX_COUNT),
        shown=tuple(sorted(_SECTIONS.intersection(report.shown or ()))),
        clicks=tuple(filter(_LINK_ID.fullmatch, report.clicks or ())),
    )


def _at_most(amount: float | None, limit: int) -> int | None:
    return None if amount is None else round(min(amount, limit))
