"""`DashboardPage`, the interface of a page, and `Query`, the request that it answers."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlencode
from zoneinfo import ZoneInfo

import polars as pl

from footpath.dashboard.data import span
from footpath.dashboard.data.filters import FILTERS, Condition, as_parameters, conditions_in, folded, passing
from footpath.dashboard.data.goal_patterns import GoalPatterns
from footpath.dashboard.data.history import History
from footpath.dashboard.data.holder import Holder
from footpath.dashboard.data.selection import Selection, fetch
from footpath.dashboard.data.span import Span
from footpath.demo import SITE_NAME
from recommender.analysis.formats import Kind, moment
from recommender.analysis.report import Empty, Report, TimeChart
from recommender.analysis.tables import Hyperlink
from recommender.catalog.page import Page
from recommender.errors import FootpathError
from recommender.settings import Goal, Settings
from recommender.site import Site, web_address
from recommender.store import goals
from recommender.store.redis.connection import SiteStore
from recommender.urls import clean
from recommender.view import HOUR_US

CARRIED = ("site", *span.PARAMETERS, *FILTERS, "towards")  # from page to page
COMMON = (*CARRIED, "table", "limit", "skip")  # every page takes these
_FOR_READERS = ("", "overlay", "staff")  # the actions that change only what one browser shows or reports
_JSON_ROWS = 1000
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 29 * 24}


@dataclass(frozen=True)
class Query:
    """A request for a page, whose data loads on first use. A FootpathError is shown with status 400."""

    store: SiteStore
    settings: Settings
    parameters: Mapping[str, str]
    holder: Holder
    site: Site | None = None  # None unless this Footpath serves it
    address: str = ""  # the scheme and host at which a browser reaches the site through the proxy, if known
    form: Literal["html", "json", "csv"] = "html"  # what the result will become
    read_only: bool = False  # whether the one who asks may only look
    patience: float | None = None  # the seconds for which it may wait for the views to be read
    is_shared: bool = False  # whether colleagues share the proxy, so that no single person's reading may show

    @cached_property
    def history(self) -> History:
        return self.holder.history(self.patience)

    @property
    def catalog(self) -> Mapping[str, Page]:
        return self.history.directory.catalog

    @property
    def titles(self) -> Mapping[str, str]:
        """Of public pages, by URL."""
        return self.history.directory.titles

    @property
    def simulated(self) -> bool:
        return self.store.name == SITE_NAME

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.time_zone)

    @cached_property
    def span(self) -> Span:
        return Span.chosen(self.parameters, self.history.oldest, self.history.newest, self.zone)

    @cached_property
    def goals(self) -> Mapping[str, Goal]:
        """Those of the settings, then those added in the dashboard."""
        given = {**self.settings.goals, **goals.goals(self.store), **self.settings.goals}
        return {name: self.patterns.goal(goal) for name, goal in given.items()}

    @cached_property
    def patterns(self) -> GoalPatterns:
        addresses = (self.address, *(self.site.origins if self.site else ()))
        hosts = [self.store.name, *(web_address(address).hostname for address in addresses if address)]
        return GoalPatterns(hosts, self.settings.url_rules())

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        given = conditions_in(self.parameters)
        return tuple(one._replace(value=self._goal_name(one.value)) if one.name == "goal" else one for one in given)

    def _goal_name(self, text: str) -> str:
        """Return a goal's name as it was set, for one in any case."""
        alike = (name for name in self.goals if folded(name) == folded(text))
        return text if text in self.goals else next(alike, text)

    @cached_property
    def selection(self) -> Selection:
        """The visits that pass the filters, and their views in the dates."""
        return self.select(self.span.start, self.span.end)

    @property
    def arrivals(self) -> pl.DataFrame:
        """Each `url` with its `arrivals`, which are its chosen views less reloads, most first."""
        pages = self.selection.views.filter("step").group_by(url="page").len("arrivals")
        return self.cached("arrivals", lambda: fetch(pages).sort("arrivals", "url", descending=[True, False]))

    def select(self, start: int, end: int, conditions: tuple[Condition, ...] | None = None) -> Selection:
        """Return a selection for other times, or other conditions."""
        conditions = self.conditions if conditions is None else conditions
        everyone = Selection(self.history, start, end)
        if not conditions:
            return everyone
        return Selection(self.history, start, end, passing(everyone, conditions, self.goals, self.settings.url_rules()))

    def candidates(self, *names: str) -> Selection:
        """Return the selection with no filter on these goals, since all of its visits would then convert, or none."""
        others = tuple(one for one in self.conditions if not (one.name == "goal" and one.value in names))
        return self.selection if others == self.conditions else self.select(self.span.start, self.span.end, others)

    @property
    def scope(self) -> str:
        """The dates and the filters, in words."""
        return str(self.span) + (f" ({'; '.join(map(str, self.conditions))})" if self.conditions else "")

    @property
    def choice_key(self) -> Hashable:
        """Identifies the selection, for caches."""
        return self.span.start, self.span.end, self.conditions, tuple(self.goals.items())

    def cached[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Cache the result of `make` for these dates, filters and goals. See `History.cached`."""
        return self.history.cached((key, self.choice_key), make)

    def may(self, action: str) -> bool:
        """Whether the one who asks may use this action of a page."""
        return not self.read_only or action in _FOR_READERS

    def text(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, "").strip() or default

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name, str(default))
        if not (text.isascii() and text.isdigit() and len(text) <= 18):
            raise FootpathError(f"Give {name} as a whole number.")
        return int(text)

    def choice(self, name: str, choices: Collection[str]) -> str:
        """Return a parameter that must be one of `choices`, of which the first is the default."""
        if (chosen := self.text(name, next(iter(choices)))) not in choices:
            *others, last = choices
            raise FootpathError(f"Give {name} as {', '.join(others)} or {last}.")
        return chosen

    def is_visitor(self) -> pl.Expr:
        """Mark the rows of those whose pseudonym begins as the `visitor` parameter does."""
        if not re.fullmatch(r"[0-9a-fA-F]{0,16}", text := self.text("visitor")):
            raise FootpathError("Give visitor as in the log: up to 16 hexadecimal digits.")
        lowest, highest = (pl.lit(int(text.ljust(16, fill), 16), pl.UInt64) for fill in "0f")
        return pl.col("visitor").is_between(lowest, highest)

    def url(self, name: str = "url") -> str | None:
        """Return the cleaned page that a parameter names, by a path or a whole address."""
        if not (text := self.text(name)):
            return None
        if (page := clean(text, self.settings.url_rules())) is None:
            raise FootpathError(f"Give {name} as a page of this site, like /about.")
        return page

    def link(self, page: str, /, **parameters: object) -> str:
        """Return the address of a dashboard page, for the same site, dates, filters and goal. None omits one."""
        given = {name: self.parameters.get(name) for name in CARRIED} | parameters
        pairs = [(name, line) for name, value in given.items() if value is not None for line in str(value).split("\n")]
        query = urlencode([(name, value) for name, value in pairs if value], safe="/!*")
        return f"{page}?{query}" if query else page

    def filtered(self, page: str, name: str, value: str, /, **parameters: object) -> str:
        """Return the address of a page with one more filter, in place of any that it narrows down."""
        replaces = FILTERS[name].is_single
        others = [one for one in self.conditions if one.name != name or not (replaces or one.value == value)]
        return self.link(page, **parameters, **as_parameters((*others, Condition(name, value))))

    def title(self, url: str) -> str:
        """Return the title of one of the site's pages, or else its path."""
        return self.titles.get(url) or unquote(url)

    def named(self, url: str) -> str:
        """Return a page's name for use in a sentence."""
        if url == "/":
            return "the home page"
        return f"“{self.titles[url]}”" if url in self.titles else unquote(url)

    def link_text(self, url: str, link_id: str | None) -> str:
        links = self.catalog[url].links if url in self.catalog else ()
        return next((link.text for link in links if link.id == link_id), "")

    def page(self, url: str) -> Hyperlink:
        """Return a table cell that names one of the site's pages and links to its figures."""
        return Hyperlink(url, self.link("pages", url=url), self.titles.get(url, ""))

    def pages_like(self, text: str) -> pl.Series:
        """Return the pages whose address or title holds this text, or the one that a whole address names."""
        if text.startswith(("http://", "https://")) and (page := clean(text, self.settings.url_rules())):
            return pl.Series([self.history.directory.canonical(page)])
        text, urls = unquote(text).casefold(), self.history.pages
        found = [url for url, title in self.titles.items() if text in title.casefold()]
        escaped = urls.str.contains("%", literal=True)
        found += [url for url in urls.filter(escaped) if text in unquote(url).casefold()]
        plainly = urls.filter(~escaped & urls.str.to_lowercase().str.contains(text, literal=True))
        return plainly.append(pl.Series(found, dtype=pl.String))

    def _room(self, rows: int, shown: int) -> int:
        if self.form == "csv":
            return rows
        return min(rows, shown if self.form == "html" and not self.text("table") else self.number("limit", _JSON_ROWS))

    def leading(self, rows: pl.DataFrame, shown: int) -> pl.DataFrame:
        """Return the first rows of a long table: `shown` for a page, more for JSON or a table alone, all for CSV."""
        return rows.head(self._room(rows.height, shown))

    def paging(self, page: str, rows: int, shown: int = 50) -> tuple[int, int, list[Hyperlink]]:
        """Return how many of so many rows to skip and to show, and links to the previous and next ones."""
        skip, size = 0 if self.form == "csv" else min(self.number("skip"), rows), self._room(rows, shown)
        steps = [("← Previous", max(0, skip - size))] if skip else []
        if (left := rows - skip - size) > 0:
            steps.append((f"Next {min(size, left):,} of {rows:,} →", skip + size))
        links = [Hyperlink(text, self.link(page, **{**self.parameters, "skip": to or None})) for text, to in steps]
        return skip, size, links

    def time_chart(self, label: str, kind: Kind, rows: pl.DataFrame, column: str) -> TimeChart:
        """Chart one column of `traffic.over_time`."""
        span, starts = self.span, rows["start"]
        is_unfinished = min(span.end, self.history.newest) - starts[-1] < 0.95 * _HOURS[span.unit] * HOUR_US
        when = [moment(start, span.zone) for start in starts]
        return TimeChart(label, kind, span.unit, when, rows[column].to_list(), is_unfinished and len(when) > 2)

    def no_views(self) -> Report:
        """Return the result to show when there are no views, with advice."""
        if self.history.size and self.conditions:
            return Report("No visit in these dates matches the filters.", [Empty("Remove one, or choose other dates.")])
        if self.history.size:
            return Report("There are no views in these dates.", [Empty("Choose other dates, or All.")])
        where = f"Browse the site at {self.address}" if self.address else "Browse the site through footpath serve"
        advice = f"{where}, and your views appear here within seconds. Or start from the site's access log:"
        return Report("No one has been seen yet.", [Empty(advice, "footpath import access.log")], refresh_seconds=3)


class Warned(NamedTuple):
    """The outcome of an action that was done, but may not do what was meant."""

    following: str
    warning: str


# An action takes the posted fields. It returns where to go next (see Query.link), or None to stay.
type Action = Callable[[Query, Mapping[str, str]], str | Warned | None]


@dataclass(frozen=True)
class DashboardPage:
    name: str  # in its address
    title: str
    question: str
    answer: Callable[[Query], Report]
    actions: Mapping[str, Action] = field(default_factory=dict)
    parameters: tuple[str, ...] = ()  # that it takes besides COMMON
    dated: bool = True  # whether the dates and filters matter to it
    needs_redis: bool = True  # if not, it is asked even while Redis is away, and waits little for it
