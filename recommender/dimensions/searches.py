"""What is stored of a search of the site."""

import re
from urllib.parse import unquote_plus

from recommender.dimensions.wording import without_ids
from recommender.urls import MASK

_LONGEST = 100
_WORDS = re.compile(r"[?&](?:q|s|query|search|keywords?)=([^&#]+)", re.I)


def search_of(url: str, keep_words: bool) -> str:
    """Return "" if an address that has not been cleaned is no search. Else return its words, or only a mask."""
    if not (found := _WORDS.search(url)) or not (words := unquote_plus(found[1]).strip()):
        return ""
    return without_ids(words, _LONGEST).lower()[:_LONGEST] if keep_words else MASK
