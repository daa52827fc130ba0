"""Masks an import's pages once every file has been read, when it is known which of them many visitors opened."""

import functools

import polars as pl

from recommender.masking.pages import MANY_VISITORS, masked, vouchers
from recommender.store import open_pages
from recommender.store.redis.connection import SiteStore
from recommender.urls import UrlRules

_REMEMBERED = 50_000
_PAIR = {"page": pl.UInt64(), "visitor": pl.UInt64()}


class Audiences:
    """Call `count` with every chunk of views, and then `mask` with each again."""

    def __init__(self, rules: UrlRules) -> None:
        self.popular: set[str] = set()  # of the pages that `mask` has met
        self._rules = rules
        self._vouchers = functools.lru_cache(_REMEMBERED)(lambda page: tuple(vouchers(page, rules)))
        self._pairs = [pl.DataFrame(schema=_PAIR)]

    def count(self, views: pl.DataFrame) -> None:
        found = [(page, hash(one) % 2**64) for page in views["url"].unique() for one in self._vouchers(page)]
        pages = pl.DataFrame(found, {"url": pl.String(), "page": pl.UInt64()}, orient="row")
        self._pairs.append(views.join(pages, "url").select(*_PAIR).unique())

    @functools.cached_property
    def _many(self) -> set[int]:
        counts = pl.concat(self._pairs).unique()["page"].value_counts()
        return set(counts.filter(pl.col("count") >= MANY_VISITORS)["page"])

    def mask(self, views: pl.DataFrame, site: SiteStore) -> pl.DataFrame:
        pages = [page for page in pl.concat([views["url"], views["source"]]).unique() if page and self._vouchers(page)]
        asked = {one for page in pages for one in self._vouchers(page)}
        popular = {page for page in asked if hash(page) % 2**64 in self._many}
        self.popular |= popular
        opened = popular | open_pages.among(site, asked - popular)
        names = {page: masked(page, self._rules, opened) for page in pages}
        return views.with_columns(pl.col("url", "source").replace(names)) if names else views
