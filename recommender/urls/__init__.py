"""What a URL names. The proxy, the importer and the crawler all use this.

A page is a path with what remains of its query, such as `/shop/item?product=5`. `clean` removes only what is never
part of a page's name. A page may still hold a secret, so it goes through `masking` before it is stored or logged.
"""

from recommender.urls.cleaning import MASK, MAX_PAGE_LENGTH, MAX_URL_LENGTH, UrlRules, clean, loosely, shape_of
from recommender.urls.files import is_file, is_probably_file
from recommender.urls.patterns import PathPatterns
from recommender.urls.searches import search_words

__all__ = [
    "MASK",
    "MAX_PAGE_LENGTH",
    "MAX_URL_LENGTH",
    "PathPatterns",
    "UrlRules",
    "clean",
    "is_file",
    "is_probably_file",
    "loosely",
    "search_words",
    "shape_of",
]
