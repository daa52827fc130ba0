"""Keeps the lines that may be page views of one site by people, and replaces addresses by pseudonyms."""

import functools
import re
import secrets
from collections import Counter
from collections.abc import Callable

import polars as pl

from recommender.agents import browsers_among, robots_among
from recommender.catalog.page import Refusal
from recommender.importing.behaviour.clues import Clues
from recommender.importing.coverage import Coverage
from recommender.importing.dimensions import Dimensions
from recommender.importing.distinct import SHORT, cached_if_short, mapped
from recommender.importing.earlier import EarlierImports, visitor_of_log
from recommender.importing.formats.fields import FileKind
from recommender.importing.requests import CLOUDFLARE, host_in
from recommender.importing.sites import ascii_host, without_machines
from recommender.settings import Settings
from recommender.site import without_www
from recommender.staff.back_office import BackOffice
from recommender.staff.members import Staff
from recommender.store import catalog
from recommender.store.pseudonyms import imported_visitor
from recommender.store.views.columns import SCHEMA, latest_believable
from recommender.urls import PathPatterns, clean, is_probably_file
from recommender.view import DAY_US

_OURS = "/_footpath/"
_MAX_TALLY = 10_000
_PAGE_VIEW = r"(?i)^\$?(?:(?:mp_web_|\[amplitude\] )?page[ _-]?view(?:ed)?|page|view)$"
# What frameworks and their scripts fetch: Next.js, Remix, jQuery, WordPress, Disqus, Drupal, MediaWiki, probes.
_FOR_SCRIPTS = (
    r"(?i)[?&](?:(?:_rsc|_data|__flight__|wc-ajax|rest_route|cf_action|doing_wp_cron|jsonp|callback=jQuery)(?:[=&0-9_]|$)"
    r"|_=[0-9]{13}|(?:is_?)?ajax=(?:1|true)|_?format=json|_wrapper_format=|action=raw)"
    r"|^[^?]*(?:\.data|\.rsc|/(?:wp-cron|xmlrpc|load|api|opensearch_desc)\.php|/socket\.io/)(?:\?|$)"
    r"|^[^?]*/(?:wp-json|ghost/api)(?:[/?]|$)"
    r"|^/(?:healthz|readyz|livez|health-?check|server-status|__manifest)/?(?:\?|$)"
)


class ViewFilter:
    """Turns chunks of requests into views, and counts the lines that it drops, by reason."""

    def __init__(self, host: str, settings: Settings, key: Callable[[], bytes], coverage: Coverage) -> None:
        self.dropped: Counter[str] = Counter()
        self.other_hosts: Counter[str] = Counter()
        self.addresses: Counter[str] = Counter()  # the busiest, in memory only
        self.log_views = 0
        self.from_cloudflare = 0
        self.coverage = coverage
        self.clues = Clues()
        self.earlier = EarlierImports(coverage.site, self._hashed)
        self._host = host
        self._excluded = PathPatterns(settings.exclude)
        self._page = cached_if_short(functools.partial(clean, rules=settings.url_rules()))
        self._is_back_office = cached_if_short(BackOffice(settings.count_paths).__contains__)
        self._staff = Staff(settings)
        self._dimensions = Dimensions(settings)
        self._crawled: dict[str, str] | None = None if catalog.version(coverage.site) == 0 else {}
        self._agents = pl.DataFrame(schema={"agent": pl.String, "robot": pl.Boolean, "browser": pl.Boolean})
        self._names_views = False
        self._key = key
        self._seed = secrets.randbits(64)

    def views_in(self, rows: pl.DataFrame, kind: FileKind) -> pl.DataFrame:
        """Return the rows that are views, in columns of SCHEMA. Except in an export, `content` stands for `view`."""
        rows = self._without(rows, "unreadable", unreadable(kind))
        # Age counts from the newest view, so one wrong clock would make all the others old.
        rows = self._without(rows, "time", pl.col("time") > latest_believable())
        hosts = without_machines(rows["host"], self._host) if kind == "log" else rows["host"]
        elsewhere = ~self._is_own(hosts)
        _tally(self.other_hosts, hosts.filter(elsewhere))
        rows = self._without(rows, "other_site", elsewhere)
        if kind != "export":
            rows = self._page_requests(rows) if kind == "log" else self._page_events(rows, kind)
        rows = rows.with_columns(url=mapped(rows["location"], self._page, pl.String()))
        rows = self._without(rows, "url", pl.col("url").is_null())
        rows = self._without(rows, "excluded", mapped(rows["url"], self._is_excluded, pl.Boolean()))
        if kind == "export":
            rows = rows.with_columns(source=mapped(rows["source"], self._source, pl.String()))
            return rows.select(name for name in SCHEMA if name != "stored")
        if kind != "table":
            rows = self._without(rows, "back_office", mapped(rows["target"], self._is_back_office, pl.Boolean()))
        by_cookie = mapped(rows["cookie"], self._staff.has_cookie, pl.Boolean())
        by_address = self._staff.has_networks and mapped(rows["address"], self._staff.has_address, pl.Boolean())
        rows = self._without(rows, "staff", by_cookie | by_address)
        if kind != "log":
            return self._views(rows.with_columns(place=pl.lit(None, pl.UInt64)), is_log=False)
        rows = self._by_the_catalog(rows)
        self.log_views += rows.height
        self.from_cloudflare += int(rows["address"].str.contains(CLOUDFLARE).sum())
        _tally(self.addresses, rows["address"])
        visitor = visitor_of_log(pl.col("address"), pl.col("agent"))
        rows = rows.with_columns(visitor=visitor, visit=pl.lit(None, pl.String), place=self._place())
        return self._views(rows, is_log=True)

    def _place(self) -> pl.Expr:
        """A hash of the day and the address, or for IPv6 the start of it, since one customer has a whole /64."""
        address = pl.col("address").str.replace(r"^((?:[0-9a-f]+:){4}).*|::.*", "${1}")
        return pl.struct(address, pl.col("time") // DAY_US).hash(self._seed)

    def _without(self, rows: pl.DataFrame, reason: str, unwanted: pl.Expr | pl.Series) -> pl.DataFrame:
        marks = (rows.select(unwanted).to_series() if isinstance(unwanted, pl.Expr) else unwanted).fill_null(False)
        self.dropped[reason] += (count := int(marks.sum()))
        return rows.filter(~marks) if count else rows

    def _is_own(self, hosts: pl.Series) -> pl.Series:
        return mapped(hosts, lambda host: without_www(ascii_host(host)) == without_www(self._host), pl.Boolean())

    def _page_requests(self, rows: pl.DataFrame) -> pl.DataFrame:
        # Every browser names itself, but a log that was converted has no names at all.
        names_agents = rows["agent"].null_count() * 2 < rows.height
        rows = self._without(rows, "method", pl.col("method").str.to_uppercase() != "GET")
        rows = self._without(rows, "status", ~pl.col("status").is_in([200, 203, 304]).fill_null(False))
        # Servers take several slashes for one.
        targets = rows.select(pl.col("target").unique())
        files = targets.filter(is_probably_file(pl.col("target").str.replace("^//+", "/")))["target"]
        by_name = rows["target"].is_in(files.implode())
        self.clues.note(rows, by_name)
        is_file = pl.coalesce(~pl.col("type").str.contains("(?i)html"), by_name)
        unseen = (pl.col("destination") != "document") | pl.col("purpose").str.contains("prefetch")
        rows = self._without(rows, "not_a_page", is_file | unseen | pl.col("target").str.starts_with(_OURS))
        rows = self._without(rows, "robot", self._is_robot(rows["agent"]) | (rows["nameless"] & names_agents))
        return self._without(
            rows, "background", pl.col("target").str.contains(_FOR_SCRIPTS) & pl.col("destination").is_null()
        )

    def _is_robot(self, agents: pl.Series) -> pl.Series:
        known = self._agents if self._agents.height < 10 * _MAX_TALLY else self._agents.clear()
        agents = agents.str.head(2 * SHORT)
        distinct = agents.drop_nulls().unique()
        if len(new := distinct.filter(~distinct.is_in(known["agent"].implode()))):
            known = known.vstack(
                pl.DataFrame({"agent": new, "robot": robots_among(new), "browser": browsers_among(new)})
            )
        self._agents = known
        # A log whose agents were hashed or shortened names no browser at all.
        robot, browser = pl.col("robot"), pl.col("browser")
        robots = known.filter(robot | (~browser & (browser & ~robot).any()))
        return agents.is_in(robots["agent"].implode())

    def _page_events(self, rows: pl.DataFrame, kind: FileKind) -> pl.DataFrame:
        # In a table of one's own, `event` may be something else, such as the concert that a page is about.
        self._names_views |= rows["event"].str.contains(_PAGE_VIEW).any()
        if kind == "events" or self._names_views:
            rows = self._without(rows, "event", ~pl.col("event").str.contains(_PAGE_VIEW))
        if kind == "table":
            return rows
        return self._without(rows, "robot", self._is_robot(rows["agent"]) | rows["robot"].is_not_null())

    def _by_the_catalog(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Drop what the crawler found not to be HTML, and mark as `listed` what it found to be a page."""
        if (crawled := self._crawled) is None:
            return rows.with_columns(listed=False)
        if len(crawled) > 10 * _MAX_TALLY:
            crawled.clear()
        new = [page for page in rows["url"].unique() if page not in crawled]
        crawled |= dict.fromkeys(new, "unknown") | {
            one.url: one.refusal for one in catalog.find(self.coverage.site, new)
        }
        # What cleaning removed may have chosen another answer.
        refusal = pl.when(pl.col("url") == pl.col("target")).then(mapped(rows["url"], crawled.get, pl.String()))
        rows = rows.with_columns(listed=refusal.eq_missing(""), refusal=refusal)
        return self._without(
            rows, "not_a_page", (pl.col("refusal") == Refusal.NOT_HTML.value) & pl.col("type").is_null()
        )

    def _views(self, rows: pl.DataFrame, *, is_log: bool) -> pl.DataFrame:
        came_from = mapped(rows.select(host_in(pl.col("referer"))).to_series(), ascii_host, pl.String())
        own = self._is_own(came_from)
        rows = rows.with_columns(
            source=pl.when(own | pl.col("referer").str.contains("^/(?:[^/]|$)")).then("referer"),
            referrer=pl.when(~own & came_from.str.contains(r"^[a-z0-9._:\[\]-]{1,253}$")).then(came_from),
        )
        views = rows.select(
            "time",
            "url",
            "referrer",
            "place",
            *self._dimensions.of(rows),
            self.earlier.holders(rows, is_log=is_log),
            visitor=mapped(rows["visitor"], self._hashed, pl.UInt64()),
            # Of the URL as it was asked for, so that other settings for cleaning do not make it a new view.
            content=mapped(rows["target"], self._hashed, pl.UInt64()),
            source=mapped(rows["source"], self._source, pl.String()),
            visit=mapped(rows["visit"], self._visit, pl.Int64()),
        )
        self.earlier.note_erasures(rows, is_log=is_log)
        return views.hstack(Clues.described(rows)).with_columns(rows["listed"]) if is_log else views

    def _hashed(self, text: str) -> int:
        return imported_visitor(self._key(), text)

    def _is_excluded(self, page: str) -> bool:
        return page in self._excluded or page.startswith(_OURS)

    def _source(self, url: str) -> str | None:
        page = self._page(url)
        return None if page is None or self._is_excluded(page) else page

    def _visit(self, text: str) -> int:
        """Turn a visit's id into a number. Any but a small one may be a secret, and is hashed to JSON's 53 bits."""
        number = re.fullmatch(r"(\d{1,9})(?:\.0+)?", text)
        return int(number[1]) if number else self._hashed(text) >> 11


def unreadable(kind: FileKind) -> pl.Expr:
    lacking = pl.any_horizontal(pl.col("time", "target", "address" if kind == "log" else "visitor").is_null())
    # Another tool's other events need have no URL.
    return lacking & pl.col("event").str.contains(_PAGE_VIEW).fill_null(True) if kind == "events" else lacking


def _tally(counts: Counter[str], values: pl.Series) -> None:
    if values.is_empty():
        return
    counts.update(dict(values.str.head(SHORT).value_counts(sort=True).head(100).iter_rows()))
    for value, _ in counts.most_common()[_MAX_TALLY:]:
        del counts[value]
