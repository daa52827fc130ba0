"""Reading the tracker's reports. Anyone can send them, so every field is checked and bounded."""

import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import msgspec
from ada_url import URL
from msgspec import Meta

from proxy.answers import RefusedError
from recommender.dimensions.targets import target_of
from recommender.dimensions.texts import campaign_of, event_name, search_of
from recommender.sections import SECTION_IDS
from recommender.site import without_www
from recommender.urls import PathPatterns, UrlRules, clean
from recommender.view import DAY_MS, FIELDS, Amount, EventValue, Reported, Total, View

MAX_REPORTS = 100
_MAX_NAMES = 50
_LONGEST_NAME = 500  # as in `View.events`
_ANDROID_APP = re.compile(r"android-app://([\w.-]+)(?:[/?#]|\Z)", re.A | re.I)
_REPORTED = {field: field.rule for field in FIELDS if isinstance(field.rule, Reported)}
_Amount = Annotated[float, Meta(ge=0)]


class TrackerReport(msgspec.Struct, rename={"source": "from"}):
    """The part of a report that the server turns into other fields. The rest are the `Reported` fields of `View`."""

    view: Annotated[str, Meta(pattern=r"\A[0-9a-fA-F]{32}\Z")]
    url: Annotated[str, Meta(min_length=1, max_length=8192)]
    age_ms: float | None = None  # negative if the visitor's clock was set back
    source: str | None = None
    targets: Annotated[list[str], Meta(max_length=_MAX_NAMES)] | None = None  # the addresses of the links taken
    # Events' names with their values, which are read later so that a bad one costs nothing else.
    values: Annotated[list[tuple[str, msgspec.Raw]], Meta(max_length=_MAX_NAMES)] | None = None


class Sender(NamedTuple):
    """The fields of `View` that come from the request, and are the same for all its reports."""

    visitor: int
    remembered: bool = False
    device: str | None = None
    browser: str | None = None
    os: str | None = None
    language: str | None = None
    country: str | None = None


def _wire_type(kind: type, rule: Reported) -> Any:
    if isinstance(rule, Total):
        return _Amount
    if kind is tuple:
        return Annotated[list[str], Meta(max_length=_MAX_NAMES)]
    return Annotated[kind, Meta(ge=0, le=rule.limit)] if kind in (int, float) else kind


_WholeReport = msgspec.defstruct(
    "Report",
    [(field.name, _wire_type(field.kind, rule) | None, None) for field, rule in _REPORTED.items()],
    bases=(TrackerReport,),
)
_decode = msgspec.json.Decoder(Annotated[list[_WholeReport], Meta(max_length=MAX_REPORTS)]).decode  # type: ignore[valid-type]
_decode_value = msgspec.json.Decoder(Amount, strict=False).decode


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


def _app_of(referrer: str) -> str | None:
    """The package name of the Android app that a referrer names."""
    return found[1].lower() if (found := _ANDROID_APP.match(referrer)) else None


class SitePages:
    """Turns the URLs in a request into pages of the site."""

    def __init__(self, hosts: Collection[str], rules: UrlRules, excluded: PathPatterns) -> None:
        self._hosts = set(map(without_www, hosts))
        self.rules = rules
        self._excluded = excluded

    def is_own(self, url: str) -> bool:
        host = host_of(url)
        return host is not None and (not host or without_www(host) in self._hosts)

    def page(self, url: str) -> str | None:
        """Clean a URL into a page. None for one of another site, an excluded one, or one that is too long."""
        page = clean("http:" + url if url.startswith("//") else url, self.rules) if self.is_own(url) else None
        return None if page is None or page in self._excluded or page.startswith("/_footpath/") else page

    def target(self, url: str) -> str | None:
        """Clean the address of an outbound link or a download. None for any other link, and for an excluded file."""
        is_own = self.is_own(url)
        return None if is_own and self.page(url) is None else target_of(url, is_own, self.rules)


class _Clock:
    """Microseconds that never repeat, so that the reports of one request keep their order."""

    last = 0

    def now(self) -> int:
        now = time.time_ns() // 1000
        # A clock that is set back by more than a second is followed, or one wrong moment would date all that follows.
        self.last = self.last + 1 if 0 <= self.last - now < 1_000_000 else now
        return self.last


_clock = _Clock()


def view_of(report: TrackerReport, pages: SitePages, sender: Sender, search_terms: bool = False) -> View | None:
    if (page := pages.page(report.url)) is None:
        return None
    now, came_from = _clock.now(), report.source or ""
    source = pages.page(came_from)
    outside = None if pages.is_own(came_from) else host_of(came_from) or _app_of(came_from)
    sent = ((field.name, getattr(report, field.name), rule) for field, rule in _REPORTED.items())
    view = View(
        view=bytes.fromhex(report.view),
        time=now - 1000 * round(min(max(report.age_ms or 0, 0), DAY_MS)),
        stored=now,
        url=page,
        source=source,
        referrer=outside if outside and len(outside) < 254 else None,
        search=search_of(report.url, search_terms),
        targets=None if report.targets is None else _unique(map(pages.target, report.targets)),
        **campaign_of(report.url, pages.rules)._asdict(),
        **sender._asdict(),
        **{name: _bounded(value, rule) for name, value, rule in sent if value is not None},
    )
    view.status = view.status or 200  # a browser gives 0 where it does not know
    view.suggested = view.suggested if view.suggested in SECTION_IDS else None
    view.shown = tuple(sorted(SECTION_IDS.intersection(view.shown)))
    view.events = view.events and _unique(map(event_name, view.events))
    view.values = list(_values(report.values or (), view.events or ())) or None
    view.impressions = view.impressions and _unique(view.impressions)
    return view


def _values(sent: Iterable[tuple[str, msgspec.Raw]], events: Collection[str]) -> Iterator[EventValue]:
    for text, value in sent:
        if len(text) <= _LONGEST_NAME and (name := event_name(text)) in events:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield EventValue(name=name, value=_decode_value(value))


def _unique(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def _bounded(value: Any, rule: Reported) -> Any:
    if isinstance(rule, Total):
        return round(min(value, rule.limit))
    if isinstance(value, list):
        return tuple(text for text in value if _bounded(text, rule))
    return value if not isinstance(value, str) or re.fullmatch(rule.pattern, value, re.A) else None
