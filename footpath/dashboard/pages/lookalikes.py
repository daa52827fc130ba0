"""Offers the pages that the operator may have meant, when what was typed names none that was visited."""

from collections.abc import Callable
from urllib.parse import unquote

import polars as pl
from rapidfuzz import fuzz, process

from footpath.dashboard.data.query import Query
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.urls import clean, loosely

_SHOWN = 8
_COMPARED = 2000  # of the busiest pages, for mistyped names
_LEAST_LIKENESS = 80


def chosen_page(query: Query) -> str | None:
    """Return the page that `url` names by any of its addresses. Other text is returned as it is, if it has matches."""
    if not (text := query.text("url")):
        return None
    if clean(text, query.settings.url_rules()) is None and _matches(query, text).height:
        return text
    return query.history.directory.canonical(query.url() or text)


def lookalikes(query: Query, url: str, link: Callable[[str], str]) -> list[Table]:
    found = _matches(query, url).head(_SHOWN)
    rows = [(Hyperlink(url, link(url), query.titles.get(url, "")), views) for url, views in found.rows()]
    return [Table("Did you mean", [Column("Page"), Column("Arrivals", "count")], rows, bars=1)] if rows else []


def likeliest(query: Query, text: str) -> str | None:
    """Return the visited page that is most like the text, without being it."""
    return next((url for url in _matches(query, text)["url"].head(2) if url != text), None)


def _matches(query: Query, text: str) -> pl.DataFrame:
    pages, words = query.arrivals, unquote(loosely(text)).strip("/")
    found = pages.filter(pages["url"].is_in(query.pages_like(words).implode())).head(_COMPARED)
    if found.is_empty():
        pages = pages.head(_COMPARED)
        names = [*(unquote(loosely(url)).strip("/") for url in pages["url"]), *map(query.title, pages["url"])]
        close = process.extract(words, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=_LEAST_LIKENESS)
        found = pages[list(dict.fromkeys(place % pages.height for *_, place in close))]
    same = [loosely(url) == loosely(text) or query.title(url).lower() == words for url in found["url"]]
    return found.sort(pl.Series(same, dtype=pl.Boolean), descending=True, maintain_order=True)
