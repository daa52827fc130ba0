"""Masks an import's pages once every file has been read, when it is known which of them many visitors opened."""

from itertools import batched

import numpy as np
import polars as pl

from recommender.arrays import Ints, among
from recommender.dimensions.texts import only_looks_like_search
from recommender.masking import families
from recommender.masking.pages import NUMBER, Part, Risk, masked, sensitive_parts
from recommender.store import open_pages
from recommender.store.redis.connection import SiteStore
from recommender.urls import UrlRules

_AT_ONCE = 1000
# Texts are kept as hashes where that will do, since a log may hold millions of ids.
_OPEN = dict.fromkeys(["page", "visitor", "place"], pl.UInt64())
_PART = dict.fromkeys(["page", "name", "family", "id"], pl.UInt64()) | {"is_numeric": pl.Boolean()}
_RENAMED = {"page": pl.UInt64(), "name": pl.String(), "is_page": pl.Boolean()}


class Masker:
    """Masks the pages that few opened. Call `count` with each chunk of views, `decide`, and `mask` with each again."""

    def __init__(self, rules: UrlRules) -> None:
        self.popular: set[str] = set()  # the pages and families that this import opens, known after `decide`
        self._rules = rules
        self._seen: Ints = np.empty(0, np.uint64)  # the hashes of pages, in rising order
        self._sensitive: Ints = self._seen
        self._pages = [pl.Series("url", dtype=pl.String)]  # the sensitive ones
        self._opens = [pl.DataFrame(schema=_OPEN)]
        self._parts = [pl.DataFrame(schema=_PART)]
        self._renamed = pl.DataFrame(schema=_RENAMED)

    def count(self, views: pl.DataFrame) -> None:
        pages = pl.concat([views["url"], views["source"]]).drop_nulls().unique()
        pages = pages.filter(~among(pages.hash().to_numpy(), self._seen))
        sensitive, rows = [], []
        for page, key in zip(pages, pages.hash(), strict=True):
            if parts := sensitive_parts(page, self._rules):
                sensitive.append(page)
                rows += [_row(key, name, part) for part in parts if part.risk < Risk.SECRET for name in part.pages]
        self._pages.append(pl.Series("url", sensitive, pl.String))
        self._parts.append(pl.DataFrame(rows, _PART, orient="row"))
        self._seen, self._sensitive = _merged(self._seen, pages), _merged(self._sensitive, self._pages[-1])
        opens = views.select("visitor", pl.col("place").fill_null(pl.col("visitor")), page=pl.col("url").hash())
        self._opens.append(opens.filter(among(opens["page"].to_numpy(), self._sensitive)).select(*_OPEN))

    def mask(self, views: pl.DataFrame) -> pl.DataFrame:
        if self._renamed.is_empty():
            return views
        url, source = (
            views.select(page=pl.col(name).hash()).join(self._renamed, "page", "left", maintain_order="left")
            for name in ("url", "source")
        )
        return views.with_columns(
            url=url["name"].fill_null(views["url"]),
            source=source["name"].fill_null(views["source"]),
            search=pl.when(url["is_page"]).then(pl.lit("")).otherwise("search"),
        )

    def decide(self, site: SiteStore) -> None:
        """Find the stored `name` of each page that is masked, or that `is_page` though it looks like a search."""
        many, pages = self._opened_by_many(), pl.concat(self._pages)
        for batch in batched(zip(pages, pages.hash(), strict=True), _AT_ONCE):
            parts = [part for page, _ in batch for part in sensitive_parts(page, self._rules)]
            # A family that is open stands for its pages.
            names = ((part.family,) if _hash(part.family) in many else part.pages for part in parts)
            popular = {name for some in names for name in some if _hash(name) in many}
            opened = open_pages.among(site, [part for part in parts if part.family not in popular])
            opened = opened._replace(popular=popular.union(opened.popular))
            self.popular |= popular
            rows = []
            for page, key in batch:
                name, is_page = masked(page, self._rules, opened), only_looks_like_search(page, opened.linked)
                if name != page or is_page:
                    rows.append((key, name, is_page))
            self._renamed.vstack(pl.DataFrame(rows, _RENAMED, orient="row"), in_place=True)

    def _opened_by_many(self) -> set[int]:
        """Return the hashes of the pages and families that are open by this import alone."""
        opens, parts = pl.concat(self._opens).unique(["page", "visitor"]), pl.concat(self._parts)
        self._opens.clear()
        audiences = opens.join(parts.select("page", "name"), "page").group_by("name").agg(pl.n_unique("visitor"))
        many = set(audiences.filter(pl.col("visitor") >= families.MANY_VISITORS)["name"])
        members = parts.drop("name").drop_nulls("family").unique()
        members = members.filter(pl.col("id").n_unique().over("family") >= families.FEWEST_PAGES)
        for (family, is_numeric), own in opens.join(members, "page").group_by("family", "is_numeric"):
            if families.is_public(own.select("id", "visitor", "place"), is_numeric=is_numeric):
                many.add(family)
        return many


def _row(key: int, name: str, part: Part) -> tuple[int, int, int | None, int, bool]:
    family = _hash(part.family) if part.family else None
    return key, _hash(name), family, _hash(part.value), part.family.endswith(NUMBER)


def _merged(hashes: Ints, pages: pl.Series) -> Ints:
    new = pages.hash().sort().to_numpy()
    return np.insert(hashes, hashes.searchsorted(new), new)


def _hash(text: str) -> int:
    return hash(text) % 2**64
