"""Masks an import's pages once every file has been read, when it is known which of them many visitors opened."""

import functools

import polars as pl

from recommender.dimensions.searches import only_looks_like_search
from recommender.masking import families
from recommender.masking.pages import NUMBER, Risk, masked, sensitive_parts
from recommender.store import open_pages
from recommender.store.redis.connection import SiteStore
from recommender.urls import UrlRules

_REMEMBERED = 50_000
# Texts are kept as hashes, since a log may hold millions of ids.
_OPEN = dict.fromkeys(["page", "visitor", "place"], pl.UInt64())
_MEMBER = dict.fromkeys(["page", "family", "id"], pl.UInt64()) | {"is_numeric": pl.Boolean()}
_NAME = dict.fromkeys(["page", "name"], pl.UInt64())


class Audiences:
    """Call `count` with every chunk of views, and then `mask` with each again."""

    def __init__(self, rules: UrlRules) -> None:
        self.popular: set[str] = set()  # of the pages and families that `mask` has met
        self._rules = rules
        self._parts = functools.lru_cache(_REMEMBERED)(lambda page: sensitive_parts(page, rules))
        self._opens = [pl.DataFrame(schema=_OPEN)]
        self._members = [pl.DataFrame(schema=_MEMBER)]
        self._names = [pl.DataFrame(schema=_NAME)]

    def count(self, views: pl.DataFrame) -> None:
        found = [(url, part) for url in views["url"].unique() for part in self._parts(url) if part.risk < Risk.SECRET]
        pages = pl.DataFrame(
            [(url, _hash(url)) for url, _ in found], {"url": pl.String, "page": pl.UInt64}, orient="row"
        )
        opens = views.join(pages, "url").select("page", "visitor", pl.col("place").fill_null(pl.col("visitor")))
        members = [
            (_hash(url), _hash(part.family), _hash(part.value), part.family.endswith(NUMBER))
            for url, part in found
            if part.family
        ]
        names = [(_hash(url), _hash(name)) for url, part in found for name in part.pages]
        self._opens.append(opens.unique(["page", "visitor"]))
        self._members.append(pl.DataFrame(members, _MEMBER, orient="row"))
        self._names.append(pl.DataFrame(names, _NAME, orient="row"))

    @functools.cached_property
    def _many(self) -> set[int]:
        """The hashes of the pages and families that many visitors opened."""
        opens, members, names = (pl.concat(parts).unique() for parts in (self._opens, self._members, self._names))
        audiences = opens.join(names, "page").group_by("name").agg(pl.col("visitor").n_unique())
        many = set(audiences.filter(pl.col("visitor") >= families.MANY_VISITORS)["name"])
        members = members.filter(pl.col("id").n_unique().over("family") >= families.FEWEST_PAGES)
        rows = opens.join(members, "page").filter(
            pl.col("visitor").n_unique().over("family", "id").max().over("family") > 1
        )
        for (family, is_numeric), own in rows.group_by("family", "is_numeric"):
            if families.is_public(own, is_numeric=is_numeric):
                many.add(family)
        return many

    def mask(self, views: pl.DataFrame, site: SiteStore) -> pl.DataFrame:
        pages = [page for page in pl.concat([views["url"], views["source"]]).unique() if page and self._parts(page)]
        if not pages:
            return views
        parts = [part for page in pages for part in self._parts(page)]
        popular = {name for part in parts for name in (*part.pages, part.family) if _hash(name) in self._many}
        self.popular |= popular
        opened = open_pages.among(site, parts)
        opened = opened._replace(popular=popular.union(opened.popular))
        unsearched = [page for page in pages if only_looks_like_search(page, opened.linked)]
        return views.with_columns(
            pl.col("url", "source").replace({page: masked(page, self._rules, opened) for page in pages}),
            search=pl.when(pl.col("url").is_in(unsearched)).then(pl.lit("")).otherwise("search"),
        )


def _hash(text: str) -> int:
    return hash(text) % 2**64
