"""`DashboardPage`, the interface of a page, and `Query`, the request that it answers."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import unquote, urlencode
from zoneinfo import ZoneInfo

import polars as pl

from footpath.dashboard.data import span
from footpath.dashboard.data.history import History, Holder
from footpath.dashboard.data.result import Empty, Result
from footpath.dashboard.data.span import Span
from footpath.demo import SITE_NAME
from recommender.analysis.report import Hyperlink
from recommender.catalog.page import Page
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.connection import SiteStore
from recommender.trails import Trails, changes
from recommender.urls import clean

CARRIED = ("site", *span.PARAMETERS)  # from page to page
_JSON_ROWS = 1000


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

    @cached_property
    def history(self) -> History:
        return self.holder.history()

    @property
    def catalog(self) -> Mapping[str, Page]:
        return self.history.catalog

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
    def trails(self) -> Trails:
        """The views in the dates, by visitor and time, with `visit` and `person` numbered from 0. See `History`."""
        whole = self.history.trails
        if self.span.start <= self.history.oldest and self.history.newest < self.span.end:
            return whole
        renumbered = pl.col("visit", "person").rle_id().cast(pl.Int32)
        views = whole.views.filter(self._in_dates).with_columns(renumbered)
        return Trails(views.with_columns(step=pl.col("step") | changes("visit")), whole.pages)

    @property
    def views(self) -> pl.DataFrame:
        return self.trails.views

    @property
    def failures(self) -> pl.DataFrame:
        return self.history.failures.filter(self._in_dates)

    @property
    def _in_dates(self) -> pl.Expr:
        return pl.col("time").is_between(self.span.start, self.span.end, closed="left")

    def kept[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Cache the result of `make` for these dates, until the views or the catalog change."""
        return self.history.kept((key, self.span.start, self.span.end), make)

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

    def by_visitor(self) -> pl.Expr:
        """Return a filter for the views of the visitors whose pseudonym begins as the `visitor` parameter does."""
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
        """Return the address of a dashboard page, for the same site and dates. A parameter of None is left out."""
        given = {name: self.parameters.get(name) for name in CARRIED} | parameters
        query = urlencode({name: value for name, value in given.items() if value not in (None, "")}, safe="/")
        return f"{page}?{query}" if query else page

    def title(self, url: str) -> str:
        """Return the title of one of the site's pages, or else its path."""
        return self.history.titles.get(url) or unquote(url)

    def named(self, url: str) -> str:
        """Return a page's name for use in a sentence."""
        if url == "/":
            return "the home page"
        return f"“{self.history.titles[url]}”" if url in self.history.titles else unquote(url)

    def page(self, url: str) -> Hyperlink:
        """Return a table cell that names one of the site's pages and links to its figures."""
        return Hyperlink(url, self.link("pages", url=url), self.history.titles.get(url, ""))

    def pages_like(self, text: str) -> list[str]:
        """Find the pages whose address or title holds this text, or the one that a whole address names."""
        if text.startswith(("http://", "https://")) and (page := clean(text, self.settings.url_rules())):
            return [page]
        text, titles = unquote(text).casefold(), self.history.titles
        urls = self.history.trails.pages.urls
        return [url for url in urls if text in unquote(url).casefold() or text in titles.get(url, "").casefold()]

    def leading(self, rows: pl.DataFrame, shown: int) -> pl.DataFrame:
        """Return the first rows of a long table: `shown` of them for HTML, more for JSON, and all for CSV."""
        if self.form == "csv":
            return rows
        return rows.head(shown if self.form == "html" else min(self.number("limit", _JSON_ROWS), 2**31))

    def paged(self, page: str, rows: pl.DataFrame, shown: int = 50) -> tuple[pl.DataFrame, list[Hyperlink]]:
        """Return the rows that `skip` asks for, and links to the previous and next ones."""
        skip = 0 if self.form == "csv" else min(self.number("skip"), rows.height)
        size = self.leading(rows, shown).height
        steps = [("← Previous", max(0, skip - size))] if skip else []
        if (left := rows.height - skip - size) > 0:
            steps.append((f"Next {min(size, left):,} of {rows.height:,} →", skip + size))
        links = [Hyperlink(text, self.link(page, **{**self.parameters, "skip": to or None})) for text, to in steps]
        return rows.slice(skip, size), links

    def no_views(self) -> Result:
        """Return the result to show when there are no views, with advice."""
        if self.history.trails.views.height:
            return Result("There are no views in these dates.", [Empty("Choose other dates, or All.")])
        where = f"Browse the site at {self.address}" if self.address else "Browse the site through footpath serve"
        advice = f"{where}, and your views appear here within seconds. Or start from the site's access log:"
        return Result("No one has been seen yet.", [Empty(advice, "footpath import access.log")], refresh_seconds=3)


# An action takes the posted fields. It returns where to go next (see Query.link), or None to stay.
type Action = Callable[[Query, Mapping[str, str]], str | None]


@dataclass(frozen=True)
class DashboardPage:
    name: str  # in its address
    title: str
    question: str
    answer: Callable[[Query], Result]
    actions: Mapping[str, Action] = field(default_factory=dict)
    dated: bool = True  # whether the dates matter to it
    needs_redis: bool = True  # if not, it is asked even while Redis is away, and waits little for it
