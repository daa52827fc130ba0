"""Keeps the successful page views of one site by people, and replaces addresses by pseudonyms."""

import functools
import re
import secrets
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import polars as pl

from recommender.agents import device_of, robots_among
from recommender.importing.coverage import Coverage
from recommender.importing.fields import FileKind
from recommender.importing.requests import host_in
from recommender.importing.sites import ascii_host
from recommender.settings import Settings
from recommender.store.pseudonyms import imported_visitor
from recommender.store.views.columns import SCHEMA
from recommender.urls import PathPatterns, clean, is_probably_file
from recommender.view import DAY_MS

_OURS = "/_footpath/"
_FUTURE = 2 * 86_400 * 1_000_000  # more than any time zone explains
_MAX_TALLY = 10_000
_REMEMBERED = 200_000
_SHORT = 256  # characters; longer texts are not kept from one chunk to the next


class Sieve:
    def __init__(self, host: str, settings: Settings, key: Callable[[], bytes], coverage: Coverage) -> None:
        self.dropped: Counter[str] = Counter()
        self.other_hosts: Counter[str] = Counter()
        self.addresses: Counter[str] = Counter()  # the busiest, in memory only
        self.log_views = 0
        self._host = host
        self.coverage = coverage
        self._excluded = PathPatterns(settings.exclude)
        self._clean = functools.partial(clean, rules=settings.url_rules())
        self._clean_again = functools.lru_cache(_REMEMBERED)(self._clean)
        self._key = key
        self._seed = secrets.randbits(64)

    def sift(self, rows: pl.DataFrame, kind: FileKind) -> pl.DataFrame:
        """Return the rows that are views, in columns of SCHEMA. Except in an export, `content` stands for `view`."""
        rows = self._without(rows, "unreadable", unreadable(kind))
        # Age counts from the newest view, so one wrong clock would make all the others old.
        rows = self._without(rows, "time", pl.col("time") > time.time_ns() // 1000 + _FUTURE)
        elsewhere = _mapped(rows["host"], ascii_host, pl.String()) != self._host
        _tally(self.other_hosts, rows["host"].filter(elsewhere))
        rows = self._without(rows, "other_site", elsewhere)
        if kind == "log":
            rows = self._page_views(rows)
        rows = rows.with_columns(url=_mapped(rows["target"], self._page, pl.String()))
        rows = self._without(rows, "url", pl.col("url").is_null())
        rows = self._without(rows, "excluded", _mapped(rows["url"], self._is_excluded, pl.Boolean()))
        if kind == "export":
            rows = rows.with_columns(source=_mapped(rows["source"], self._source, pl.String()))
            return rows.select(name for name in SCHEMA if name != "stored")
        if kind == "log":
            rows = self._without(rows, "tracked", self.coverage.covers(rows["time"]))
            self.log_views += rows.height
            _tally(self.addresses, rows["address"])
            visitor = pl.concat_str("address", "agent", separator=" ", ignore_nulls=True)
            rows = rows.with_columns(visitor=visitor, visit=pl.lit(None, pl.String), place=self._place())
        return self._views(rows if kind == "log" else rows.with_columns(place=pl.lit(None, pl.UInt64)))

    def _place(self) -> pl.Expr:
        """A hash of the day and the address, or for IPv6 the start of it, since one customer has a whole /64."""
        address = pl.col("address").str.replace(r"^((?:[0-9a-f]+:){4}).*|::.*", "${1}")
        return pl.struct(address, pl.col("time") // (DAY_MS * 1000)).hash(self._seed)

    def _without(self, rows: pl.DataFrame, reason: str, unwanted: pl.Expr | pl.Series) -> pl.DataFrame:
        kept = rows.filter(~unwanted.fill_null(False))
        self.dropped[reason] += rows.height - kept.height
        return kept

    def _page_views(self, rows: pl.DataFrame) -> pl.DataFrame:
        # Every browser names itself, but a log that was converted has no names at all.
        names_agents = rows["agent"].null_count() * 2 < rows.height
        rows = self._without(rows, "method", pl.col("method").str.to_uppercase() != "GET")
        rows = self._without(rows, "status", ~pl.col("status").is_in([200, 203, 304]).fill_null(False))
        is_file = pl.coalesce(~pl.col("type").str.contains("(?i)html"), is_probably_file(pl.col("target")))
        unseen = (pl.col("destination") != "document") | pl.col("purpose").str.contains("prefetch")
        rows = self._without(rows, "not_a_page", is_file | unseen | pl.col("target").str.starts_with(_OURS))
        agents = rows["agent"].drop_nulls().unique()
        robots = agents.filter(robots_among(agents))
        nameless = pl.col("nameless") & names_agents
        return self._without(rows, "robot", pl.col("agent").is_in(robots.implode()) | nameless)

    def _views(self, rows: pl.DataFrame) -> pl.DataFrame:
        came_from = _mapped(rows.select(host_in(pl.col("referer"))).to_series(), ascii_host, pl.String())
        # Most sites answer with and without www, and a log that names no host mixes the two.
        own = came_from.str.strip_prefix("www.") == self._host.removeprefix("www.")
        rows = rows.with_columns(
            source=pl.when(own | pl.col("referer").str.contains("^/(?:[^/]|$)")).then("referer"),
            referrer=pl.when(~own & came_from.str.contains(r"^[a-z0-9._:\[\]-]{1,253}$")).then(came_from),
        )
        return rows.select(
            "time",
            "url",
            "referrer",
            "place",
            visitor=_mapped(rows["visitor"], self._hashed, pl.UInt64()),
            # Of the URL as it was asked for, so that other settings for cleaning do not make it a new view.
            content=_mapped(rows["target"], self._hashed, pl.UInt64()),
            source=_mapped(rows["source"], self._source, pl.String()),
            device=_mapped(rows["agent"], device_of, pl.String()),
            visit=_mapped(rows["visit"], self._visit, pl.Int64()),
        )

    def _page(self, url: str) -> str | None:
        return self._clean_again(url) if len(url) <= _SHORT else self._clean(url)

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
    return pl.any_horizontal(pl.col("time", "target", "address" if kind == "log" else "visitor").is_null())


def _mapped(values: pl.Series, function: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    """Call `function` once for each distinct value."""
    distinct = values.drop_nulls().unique()
    if distinct.is_empty():
        return pl.repeat(None, len(values), dtype=dtype, eager=True)
    results = pl.Series([function(value) for value in distinct.to_list()], dtype=dtype)
    return values.replace_strict(distinct, results, default=None, return_dtype=dtype)


def _tally(counts: Counter[str], values: pl.Series) -> None:
    counts.update(dict(values.str.head(_SHORT).value_counts(sort=True).head(100).iter_rows()))
    for value, _ in counts.most_common()[_MAX_TALLY:]:
        del counts[value]
