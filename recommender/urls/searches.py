"""Recognising a search of the site in a URL."""

import re
from collections.abc import Sequence
from urllib.parse import unquote_plus

DRUPAL_PAGE = re.compile(r"(?:node|taxonomy/term|forum|blog)/\d{1,9}(?:/[a-z]+)?|content/[a-z\d-]{1,99}")
_SEARCH_NAME = re.compile(
    r"s|q|query|keywords?|keys|suche|recherche|buscar|busqueda|zoek|tx_solr\[q\]"
    r"|(?:site|product)?[-_]?search(?:[-_]?(?:terms?|words?|query|text|string|for|keywords?|api_fulltext))?",
    re.I,
)
_NOT_WORDS = re.compile(r"\d{1,2}|[\da-f]{32}")  # as `s`: the mark on a link shared on X, and vBulletin's session
_SEARCH_SEGMENT = re.compile(
    r"(?:special:|site-?|catalog|quick-?|advanced-?|product-?)?"
    r"(?:search|suchen?|recherche|buscar?|busqueda|búsqueda|pesquisa|r?i?cerca|zoeken|szukaj|s[oöø]k|haku|poisk|q|query"
    r"|find|lookup|keywords?|поиск|検索|搜索)(?:[-_]?(?:results?|for|node))?(?:\.[a-z]{3,4})?",
    re.I,
)
# In a manual, /docs/query/aggregation is a chapter.
MANUAL = re.compile(r"docs?|documentation|reference|manual|guides?", re.I)
_TOPIC = re.compile(r"query|find|lookup|keywords?", re.I)
_PAGING = re.compile(r"page|\d{0,3}")


def search_words(url: str) -> str | None:
    """Return the words that a URL asks the site's search for, or None if it is no search. Call it before cleaning."""
    path, _, query = url.replace("#/", "/").partition("#")[0].partition("?")
    for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
        if is_search(unquote_plus(name), words := unquote_plus(value)):
            return words.strip()
    segments = [unquote_plus(segment) for segment in path.split("/")[3 if "://" in path[:8] else 0 :] if segment]
    for words in (segments[place] for place in search_places(segments)):
        if not words.isdigit():
            return None if _SEARCH_SEGMENT.fullmatch(words) or words.startswith("result") else words
    return None


def search_places(segments: Sequence[str]) -> list[int]:
    """Return the places of the path segments that may hold a search's words, as in `/search/green-tea`."""
    for start, segment in enumerate(segments):
        if _SEARCH_SEGMENT.fullmatch(segment):
            places = [at for at in range(start + 1, len(segments)) if not _PAGING.fullmatch(segments[at])]
            is_chapter = _TOPIC.fullmatch(segment) and any(map(MANUAL.fullmatch, segments[:start]))
            return [at for at in places if not is_chapter or " " in segments[at]]
    return []


def is_search_page(path: str) -> bool:
    """Whether a path is the search's own page, such as `/search.html`."""
    return bool(_SEARCH_SEGMENT.fullmatch(unquote_plus(path).rstrip("/").rpartition("/")[2]))


def is_search(name: str, value: str) -> bool:
    """Whether a query parameter asks for a search."""
    if not _SEARCH_NAME.fullmatch(name) or not value.strip():
        return False
    return not (name == "s" and _NOT_WORDS.fullmatch(value)) and not (name == "q" and DRUPAL_PAGE.fullmatch(value))
