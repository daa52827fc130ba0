"""What is stored of a search of the site."""

from collections.abc import Container

from recommender.masking.text import masked_text
from recommender.urls import MASK, search_words

_LONGEST = 100


def search_of(url: str, keep_words: bool) -> str:
    """Return "" if an address that has not been cleaned is no search. Else return its words, or only a mask."""
    if not (words := search_words(url)):
        return ""
    return masked_text(words, _LONGEST).lower()[:_LONGEST] if keep_words else MASK


def only_looks_like_search(page: str, linked: Container[str]) -> bool:
    """Whether a page such as `/sql/query/joins` is one that the site links to, and so was not searched for."""
    path, _, query = page.partition("?")
    return (page in linked or path in linked) and bool(search_words(path)) and not search_words("?" + query)
