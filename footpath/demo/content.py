"""The sample site's pages, as pages/*.toml describes them."""

import calendar
from datetime import date, time, timedelta
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

HOME = "/"
LOGIN = "/staff/login/"
LOGOUT = "/staff/logout/"
HANDBOOK = "/staff/handbook/"
DRAFT = "/study/new-degree-draft/"
BROKEN = "/study/accommodation-guide/"  # linked on purpose, though there is no such page
BURIED = "/facilities/core-store/tide-ledgers/"  # worth reading, and hard to find
APPLICATION_FORM = "https://apply.example.org/skerryhaven"
FEE_TABLE = "/study/fees.csv"
BOOKING = "Open day booked"  # an event


class SampleEvent(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    markup: Literal["json-ld", "microdata", "h-event", "time", "text"]
    month: Literal[0, 1]  # this month or the next
    through: float  # how far through what remains of that month, from 0 to 1
    start: time
    end: time
    place: str

    def day(self, today: date) -> date:
        first = _month_end(today) + timedelta(days=1) if self.month else today + timedelta(days=1)
        last = _month_end(first if self.month else today)
        return min(last, first + (last - first) * self.through)


class SamplePage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    title: str
    summary: str
    topics: tuple[str, ...]  # what simulated visitors' tastes are matched against
    art: str  # a scene of artwork.py
    body: str = ""  # HTML
    template: str = "page.html"
    access: Literal["public", "unlisted", "noindex", "staff"] = "public"
    hold: float = 1  # how long it holds a simulated reader, against an ordinary page
    cards: tuple[str, ...] = ()  # the paths of the pages that it presents
    facts: dict[str, str] = {}
    log: tuple[str, ...] = ()  # entries that appear in turn, so that the page really changes
    days_ago: int | None = None  # when a news article was published
    event: SampleEvent | None = None

    @property
    def picture(self) -> str:
        return f"/art/{self.path.strip('/').replace('/', '-') or 'home'}.svg"

    def published(self, today: date) -> date | None:
        return None if self.days_ago is None else today - timedelta(days=self.days_ago)


@cache
def pages() -> dict[str, SamplePage]:
    sources = sorted((files(__package__) / "pages").iterdir(), key=lambda source: source.name)
    return {
        page.path: page
        for source in sources
        if source.name.endswith(".toml")
        for page in msgspec.toml.decode(source.read_bytes(), type=dict[str, list[SamplePage]])["page"]
    }


def _month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])
