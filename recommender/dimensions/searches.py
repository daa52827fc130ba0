"""What is stored of a search of the site."""

from recommender.dimensions.wording import without_ids
from recommender.urls import MASK, search_words

_LONGEST = 100


def search_of(url: str, keep_words: bool) -> str:
    """Return "" if an address that has not been cleaned is no search. Else return its words, or only a mask."""
    if not (words := search_words(url)):
        return ""
    return without_ids(words, _LONGEST).lower()[:_LONGEST] if keep_words else MASK
